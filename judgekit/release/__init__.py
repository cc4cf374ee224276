"""Grading agent runs with code and certified judges, and deciding the release."""
