"""Running a project's Python code apart from the host process's modules, and seeing which files it reads."""
