"""Typed values in text: amounts, dates, times and identifiers, however they are written or said."""
