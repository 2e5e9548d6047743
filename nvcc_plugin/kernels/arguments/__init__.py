"""Converts one Python value for one C++ type, or says why it does not fit."""
