"""`reading` finds the cases in files, `ids` names them, and `updating` and `merging` change their entries."""
