"""The types that every other package uses: rubrics, items, answers and errors."""
