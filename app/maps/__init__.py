"""Stages to boards of linked maps, and the JavaScript that draws them."""
