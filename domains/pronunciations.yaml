# The names in people.py that Piper gets wrong, as an American would say them.
Amara: /əmˈɑːɹə/
Carlos: /kˈɑːɹləʊs/
Diaz: /dˈiːaz/
Elena: /ɪlˈeɪnə/
Farid: /fɑːɹˈiːd/
Gupta: /ɡˈʌptə/
Kowalski: /kəʊwˈɒlski/
Nadia: /nˈadiə/
Novak: /nˈəʊvak/
Okafor: /ˈəʊkəfˌɔː/
Priya: /pɹˈiːʲɐ/
Reyes: /ɹˈeɪɛz/
Sean: /ʃˈɒn/
Tanaka: /tənˈɒkə/
