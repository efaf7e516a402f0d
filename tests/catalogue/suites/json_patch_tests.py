FOLDER = "json-patch"
