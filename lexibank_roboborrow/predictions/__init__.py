"""The pair models' predictions as CLDF columns and rows, for the dataset and users' wordlists."""
