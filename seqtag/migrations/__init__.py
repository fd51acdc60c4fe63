"""All that exists only to open what earlier releases stored. Nothing else knows of their forms."""
