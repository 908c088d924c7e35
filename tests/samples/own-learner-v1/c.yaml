task: gin-small-v0
seeds: 1
algorithms: {a: "mine:learn"}
