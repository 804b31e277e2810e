"""An import: `reading` finds the cases in files, `ids` names them, and `updating` applies one to its entry."""
