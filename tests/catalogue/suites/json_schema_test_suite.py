FOLDER = "json-schema"
