"""Making a judge agree better with the experts, from the dev items alone."""
