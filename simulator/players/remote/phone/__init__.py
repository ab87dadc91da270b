"""A call in real time, in the format of Twilio's Media Streams. mmtau plays the telephone company."""
