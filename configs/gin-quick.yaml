# As `quick`, on Gin.
rules: {game: gin}
steps: 2e6
