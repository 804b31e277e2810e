"""Cases that a model writes: what to ask for, how a reply becomes a draft, and the gates."""
