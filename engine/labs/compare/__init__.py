"""Compare: how do model families differ on the same training sets?"""
