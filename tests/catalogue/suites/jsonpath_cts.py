FOLDER = "jsonpath"
