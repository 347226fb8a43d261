"""One module of cases for each op family."""
