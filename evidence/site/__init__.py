"""`vecrun site`: separate runs, joined into pages that a specification can link."""
