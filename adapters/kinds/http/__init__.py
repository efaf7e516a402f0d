"""The `http` kind: each vector is a POST to a service, whose status is the verdict."""
