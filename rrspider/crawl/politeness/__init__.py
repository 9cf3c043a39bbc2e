"""What may be asked of a site, and when: robots.txt, each site's pace, and the turns that sites take."""
