"""Cookie notices that stand in for a page's text."""

import re

_LONGEST_NOTICE = 4_000  # a page with more on cookies is about them
_LEAST_SHARE = 0.4
_DECLARATION = re.compile(
    r"\b(?:we|our partners|site|website)\b[^.\n]{0,40}\b(?:uses?|store|place|set) "
    r"(?:(?!(?:in|for|on|these|our|the|my|your|to) )[\w,/-]{1,20} ){0,5}cookies"
    r"|(?:accept|reject|allow|agree to|consent to)\b[^.\n]{0,25}(?:all|use of|our) cookies"
    r"|(?:verwende[nt]|nutz(?:en|t)|benutz(?:en|t)|utilis(?:ons|e)|utiliza(?:mos)?|usa(?:mos)?"
    r"|utilizz(?:iamo|a)|gebruik(?:en|t)|używamy|använder|использу(?:ем|ет))\b[^.\n]{0,30}cookie",
    re.IGNORECASE,
)
# Tells a notice from a recipe: "we use butter for these cookies".
_PURPOSE = re.compile(
    r"cons[ea]nt|privac|personali[sz]|experi[eê]nc|expérienc|analy[sz]|analyt|advert|accept|agree"
    r"|partner|brows|navega|naviga|einwillig|zustimm|akzeptier|datenschutz|erlebnis|acept|accett"
    r"|before you continue|bevor sie",
    re.IGNORECASE,
)


def speaks_of_consent(text: str) -> bool:
    return "ookie" in text or bool(_PURPOSE.search(text))


def notice_in(text: str) -> set[str]:
    """The lines of a main text that are a cookie notice, if they make up much of it."""
    if len(text) > _LONGEST_NOTICE or "ookie" not in text:
        return set()
    if not (_DECLARATION.search(text) and _PURPOSE.search(text)):
        return set()
    lines = {line for line in text.split("\n") if speaks_of_consent(line)}
    return lines if sum(map(len, lines)) >= _LEAST_SHARE * len(text) else set()
