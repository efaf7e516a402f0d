"""`vecrun record`: writing a trusted implementation's answers into a suite."""
