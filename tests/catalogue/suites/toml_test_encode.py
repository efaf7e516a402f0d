FOLDER = "toml-test"
