import jtd


def validate(test):
    schema = jtd.Schema.from_dict(test["schema"])
    schema.validate()
    errors = jtd.validate(schema=schema, instance=test["instance"])
    return [{"instancePath": e.instance_path, "schemaPath": e.schema_path} for e in errors]
