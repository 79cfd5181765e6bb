"""Boards of linked maps, as the data that ``frontend/board.js`` draws."""
