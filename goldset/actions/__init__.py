"""One file per thing that a user does. `goldset.Workspace` is their front."""
