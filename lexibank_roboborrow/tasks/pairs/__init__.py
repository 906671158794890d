"""What the tasks on two aligned words share."""
