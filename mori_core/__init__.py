"""What any app needs and none owns. It imports no app."""
