"""The words with which a site says that there is no such page.

An article may use the same phrases, but among other words. So a sentence counts only if it is
made of the small vocabulary that such notices share.
"""

import re

_FAILURE = re.compile(
    r"not (?:be |been )?found|t be found|nothing was found at|^nothing found$|^404 page$"
    r"|we can(?:'t|not) find what you|nicht gefunden|introuvable"
    r"|non trouvé|no (?:fue )?encontrad[ao]|não (?:foi )?encontrad[ao]|non (?:è stata )?trovat[ao]"
    r"|niet gevonden|nie (?:została )?(?:znalezion|odnalezion)|не найден|не знайден|hittades inte"
    r"|ikke f[ua]n[dn]et|nenalezena|bulunamadı|tidak ditemukan|không tìm thấy|ei löy(?:dy|tynyt)"
)
# Without one of these, 404 is the number of a room, a law or a product.
_ALARMS = frozenset(
    "error http oops ooops whoops oh sorry fehler hoppla ups huch erreur oups erro ops errore fout "
    "oeps błąd ошибка помилка fel fejl feil chyba hata".split()
)
# These mean as much only when they are said of a page.
_ABSENCE = re.compile(
    r"(?:n't|not|unable to)(?: seem to)? (?:exist|find|locate)|no longer (?:exists|available)"
    r"|(?:n't|not) (?:available|here)|no such|is missing|has been (?:removed|deleted)"
    r"|existiert (?:leider )?nicht|gibt es (?:leider )?nicht|nicht (?:mehr )?(?:finden|vorhanden)"
    r"|n'existe|pas (?:été |être |pu )?trouv|no existe|no (?:\w+ ){0,3}(?:encontr|encuentr)"
    r"|não existe|não (?:\w+ ){0,2}encontr|non esiste|impossibile trovare|non (?:\w+ ){0,3}trova"
    r"|bestaat (?:helaas )?niet|niet (?:worden gevonden|vinden)|nie istnieje"
    r"|nie (?:\w+ ){0,2}znaleź|не существует|нет такой|страницы нет|finns inte|inte hittas"
    r"|findes ikke|finnes ikke|neexistuje"
)
_PAGE = frozenset(
    "page webpage url seite página pagina strona strony страница страницы страницу сторінка "
    "сторінку sidan siden stránka sayfa halaman trang sivua".split()
)
_ASKED_FOR = re.compile(
    r"looking for|requested|trying to|gesuchte|angeforderte|gewünschte|aufgerufene|cherchez"
    r"|demandée|busca|solicita|procura|cercando|richiesta|zoekt|opgevraagde|szuka|запрашива|ищете"
)
_VOCABULARY = _PAGE | frozenset(
    """404 410 http error oops ooops whoops uh oh hmm sorry we we're are but the this that a an it
    is was has have been be not no such found find locate can can't cannot could couldn't does
    doesn't isn't wasn't exist exists longer available here seem seems to looks like nothing at
    location you you're you've were looking for requested trying reach access unable file document
    article post product content resource on server our site website anymore missing removed
    deleted moved or unfortunately apologies directory what
    fehler hoppla ups huch leider entschuldigung die diese der das sie von ihnen gesuchte
    angeforderte gewünschte aufgerufene wurde konnte konnten kann wir nicht mehr gefunden finden
    werden existiert gibt es ist vorhanden datei dokument artikel tut uns leid
    erreur oups désolé désolés la cette que vous cherchez recherchez demandée est introuvable non
    trouvée trouvé n'existe pas plus n'a été ne peut être fichier
    lo sentimos vaya esta buscas busca solicitada se ha encontrada encontrado encontró encontrar
    encuentra puede pudo podido podemos existe fue archivo
    erro ops desculpe não foi pode ser essa você procura possível
    errore spiacenti siamo questa che stai cercando richiesta è stata trovata trovato trovare
    esiste impossibile
    fout oeps helaas de deze je u zoekt opgevraagde niet gevonden bestaat meer worden kon vinden
    błąd niestety przepraszamy nie znaleziono znaleziona odnaleziona została istnieje ta taka
    takiej której szukasz podana można znaleźć
    ошибка извините к сожалению не найдена найдено найден существует такой такая эта нет
    запрашиваемая помилка знайдено знайдена
    fel hittades inte kunde hittas finns fejl feil blev ble ikke fundet funnet findes finnes chyba
    nenalezena neexistuje hata bulunamadı tidak ditemukan không tìm thấy ei löydy löytynyt
    """.split()
)
# Scripts without spaces between words, and Korean: the notice from its start to its end.
_UNSPACED = re.compile(
    r"(?:404|错误|錯誤|エラー|很?抱歉|对不起|對不起|哎呀|申し訳(?:ありません|ございません)が?|죄송합니다)*+"
    r"(?:(?:[您你]所?要?(?:访问|訪問|查找|找|请求|請求)的|该|此|这个)?(?:页面|頁面|网页|網頁)"
    r"(?:不存在|未找到|没有?找到|找不到|无法找到|不见|不見).{0,10}"
    r"|(?:找不到|未找到|没有找到|无法找到).{0,6}(?:页面|頁面|网页|網頁)"
    r"|(?:お探しの|ご?指定(?:の|された)|この)?(?:ページ|記事)[がは](?:見つかりません|存在しません)(?:でした)?"
    r"|(?:요청하신)?페이지를찾을수없습니다)(?:404)?"
)
_CONDITIONS = frozenset("if when why how what wenn falls si quand se als jeśli если".split())
# What a page about the error says, and an error page does not.
_JARGON = re.compile(r"status[ -]?code|response code|\bseo\b|状态码|ステータスコード")
_EXPLANATION = re.compile(
    r"\bmeans\b|indicates|how to|bedeutet|signifi[ec]|betekent|oznacza|означает|表示|意味|示し"
)
# Every notice has one of these, and few other lines have. Looking for them first saves time.
_ASCII_CUES = (
    "404,found,find,exist,locate,availab,t here,no such,missing,removed,deleted,funden,gibt es,"
    "handen,trouv,ncontr,ncuentr,trova,esiste,vonden,vinden,bestaat,nale,istnieje,hitta,finn,funnet,"
    "fundet,ditemu"
).split(",")
_CUES = _ASCII_CUES + "айден уществ нет bulun thấy löy 找 存在 不见 見 없습".split()
_SENTENCE_END = re.compile(r"[.!](?:\s|$)|[。！]| [-–—|] ")
_PATH = re.compile(r"(?<!\S)[\"'“]?(?:https?:)?/\S*+")
_WORD = re.compile(r"\w[\w']*+")
_LONGEST_SENTENCE = 160
_MOST_STRANGE_WORDS = 3


def may_say_not_found(text: str) -> bool:
    return any(map(text.lower().__contains__, _ASCII_CUES if text.isascii() else _CUES))


def says_not_found(line: str) -> bool:
    """Whether one of the first sentences of a line is such a notice."""
    line = line[: 2 * _LONGEST_SENTENCE].lower().replace("’", "'")
    return may_say_not_found(line) and any(map(_is_notice, _SENTENCE_END.split(line)[:3]))


def names_page(line: str) -> bool:
    """Whether a notice says what is missing. A bare "Not found" may be said of anything."""
    line = line.lower()
    words = _WORD.findall(line)
    is_named = not _PAGE.isdisjoint(words) or _ASKED_FOR.search(line)
    return bool(is_named or _UNSPACED.search("".join(words)))


def explains_errors(text: str, *, is_brief: bool) -> bool:
    """An error page may give its status code or some advice, but it does not explain the code."""
    text = text.lower()
    if not is_brief:
        return bool(_JARGON.search(text) or _EXPLANATION.search(text))
    return any(
        _EXPLANATION.search(sentence) and (_JARGON.search(sentence) or "404" in sentence)
        for line in text.split("\n")
        for sentence in _SENTENCE_END.split(line)
    )


def _is_notice(sentence: str) -> bool:
    if len(sentence) > _LONGEST_SENTENCE or "?" in sentence:
        return False
    words = _WORD.findall(_PATH.sub("", sentence) if "/" in sentence else sentence)
    if not sentence.isascii() and _UNSPACED.fullmatch("".join(words)):
        return True
    is_of_page = not _PAGE.isdisjoint(words)
    if not _VOCABULARY.issuperset(words):
        if not (is_of_page and _ASKED_FOR.search(sentence) and _CONDITIONS.isdisjoint(words)):
            return False
        if sum(word not in _VOCABULARY for word in words) > _MOST_STRANGE_WORDS:
            return False
    phrase = " ".join(words)
    if "404" in words and not _ALARMS.isdisjoint(words):
        return True
    is_of_page = is_of_page or "404" in words
    return bool(_FAILURE.search(phrase) or (is_of_page and _ABSENCE.search(phrase)))
