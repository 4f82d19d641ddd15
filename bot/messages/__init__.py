"""Everything that Smid says, in Dutch, English and German."""
