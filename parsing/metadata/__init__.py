"""What a page declares or shows of itself: author, date, language, media and the rest."""
