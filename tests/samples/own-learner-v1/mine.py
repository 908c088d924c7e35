def learn(trial):
    import helper

    return helper.PLAYER
