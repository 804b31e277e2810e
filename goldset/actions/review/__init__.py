"""What the review page does. `session.Review` is its front, and the other files are its parts."""
