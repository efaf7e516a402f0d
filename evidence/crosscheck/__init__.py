"""`vecrun crosscheck`: programs that each print one document, compared with a reference."""
