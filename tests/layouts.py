"""Small pages of the usual kinds, each with what its text must and must not hold."""

from typing import NamedTuple

HERON = (
    "The grey heron stands still in shallow water for a long time, and then strikes at a passing "
    "fish. It nests in colonies, high in trees, and returns to the same nest each spring."
)
EGRET = (
    "The little egret was a rare visitor until the nineties. It now breeds along most of the "
    "coast, where it stirs the mud with one yellow foot to drive out shrimps."
)
BITTERN = (
    "A bittern is more often heard than seen. Its call carries for miles over the reeds, and "
    "wardens count the males by ear on calm mornings in April."
)
SECTIONS = ("Home", "Reserves", "Membership", "Volunteering", "Contact")
MENU = "".join(f'<li><a href="/{name.lower()}">{name}</a></li>' for name in SECTIONS)
RIGHTS = "Copyright 2021 Marsh Society. All rights reserved."


class Sample(NamedTuple):
    html: str
    wanted: list[str]
    unwanted: list[str]


def framed(content, title="Marsh birds", side=""):
    return (
        f"<!doctype html><html><head><title>{title}</title></head><body>"
        f'<header><a href="/">Marsh Society</a></header><nav><ul>{MENU}</ul></nav>{content}{side}'
        f'<footer><p>{RIGHTS}</p><a href="/privacy">Privacy</a></footer></body></html>'
    )


def cards(count, card):
    return "".join(card.format(n=n, text=(HERON, EGRET, BITTERN)[n % 3][:90]) for n in range(count))


BLOG = f"""<html><head><title>Marsh diary</title></head><body>
<div id="header"><h1>Marsh diary</h1></div>
<ul class="nav">{MENU}</ul>
<div class="post"><h2><a href="/herons">Herons</a></h2><p>{HERON}</p></div>
<div class="post"><h2><a href="/egrets">Egrets</a></h2><p>{EGRET}</p></div>
<div id="footer">{RIGHTS}</div></body></html>"""
SIDEBAR = (
    '<div class="sidebar"><h3>Most read</h3><ul><li><a href="/a">Ten walks for winter</a>'
    '<li><a href="/b">Our new visitor centre</a><li><a href="/c">Choosing binoculars</a></ul></div>'
)
COMMENTS = (
    '<div id="comments"><h3>2 comments</h3><ol class="comment-list"><li class="comment">'
    '<a href="http://ann.test/">Ann</a><p>Lovely piece, thank you for writing it.</p>'
    '<li class="comment"><a href="http://bob.test/">Bob</a><p>We saw two last week!</p></ol></div>'
)
ARTICLE = framed(
    f'<main><article><h1>Wading birds</h1><p>{HERON} See the <a href="/atlas">atlas</a>.</p>'
    f"<h2>Newcomers</h2><p>{EGRET}</p><p>{BITTERN}</p></article>{COMMENTS}</main>",
    "Wading birds | Marsh Society",
    SIDEBAR,
)
DOCUMENTATION = framed(
    '<div class="document"><h1>Counting birds</h1><p>The <code>count</code> function reads a '
    "survey and returns a total for each species. It takes the options below.</p>"
    "<h2>Example</h2><pre><code class='language-python'>for bird in count(survey):\n"
    "    print(bird.name)</code></pre><h2>Options</h2>"
    "<table><tr><th>Name</th><th>Meaning</th></tr><tr><td>site</td><td>Where to count</td></tr>"
    "<tr><td>year</td><td>When to count</td></tr></table>"
    "<p>A survey is read in three steps, each of which <em>can</em> fail with an error:</p>"
    "<ol><li>Open the file.</li><li>Check its columns.<ul><li>Names</li><li>Dates</li></ul></li>"
    "<li>Add up the rows.</li></ol><blockquote><p>Counts are never exact, so give a range.</p>"
    "</blockquote></div>",
    "Counting birds",
    SIDEBAR,
)
FORUM = framed(
    '<div class="thread"><h1>Which heron is this?</h1>'
    + "".join(
        f'<div class="message"><div class="user"><a href="/u/{n}">member{n}</a></div>'
        f'<div class="message-body"><p>{text}</p></div><div class="actions">'
        '<a href="/reply">Reply</a> <a href="/quote">Quote</a></div></div>'
        for n, text in enumerate([HERON, EGRET, BITTERN])
    )
    + "</div>",
    "Which heron is this?",
)
LISTING = framed(
    '<main><h1>Search results</h1><ul class="results">'
    + cards(6, '<li class="result"><h3><a href="/r/{n}">Report {n}</a></h3><p>{text} {n}</p></li>')
    + "</ul></main>",
    "Search results",
    SIDEBAR,
)
_CARD = (
    '<div class="col"><div class="card"><a href="/p/{n}"><img src="{n}.jpg"><h3>Feeder {n}</h3></a>'
    '<span class="price">£1{n}.50</span><button>Add to basket</button></div></div>'
)
GRID = framed(
    "<main><h1>Feeders</h1>"
    + "".join(
        f'<div class="row">{"".join(_CARD.format(n=3 * row + n) for n in range(3))}</div>'
        for row in range(2)
    )
    + "</main>",
    "Feeders",
)
PRODUCT = framed(
    '<main><div class="product"><h1>Marsh 8x42 binoculars</h1><p class="price">£249</p>'
    '<form><input name="n"><button>Add to basket</button></form><div class="description">'
    "<p>These binoculars are bright at dusk, light enough to carry all day, and sealed against "
    "rain. They focus down to two metres.</p><ul><li>Field of view of 130 metres</li>"
    "<li>Weight of 640 grams</li></ul></div></div></main>",
    "Marsh 8x42 binoculars",
    SIDEBAR,
)
TABLE_LAYOUT = (
    "<HTML><TITLE>Kent birds</TITLE><BODY><TABLE><TR><TD COLSPAN=2><IMG SRC=logo.gif><TR><TD>"
    + "<BR>".join(f"<A HREF={name}.htm>{name}</A>" for name in SECTIONS)
    + f"<TD><FONT SIZE=5>Kent birds</FONT><BR><BR>{HERON}<BR><BR>{EGRET}<P>{BITTERN}"
    f"<TR><TD COLSPAN=2><FONT SIZE=1>{RIGHTS} <A HREF=mail.htm>Write to us</A></FONT></TABLE>"
)
NAMELESS = (
    f"<title>Wading birds</title><div><ul>{MENU}</ul></div><div><div><h1>Wading birds</h1>"
    f"<p>{HERON}</p><p>{EGRET}</p><p>{BITTERN}</p></div>{SIDEBAR.replace('sidebar', 'x1')}</div>"
    f'<div>{RIGHTS} <a href="/privacy">Privacy</a> <a href="/terms">Terms</a></div>'
)
LINK_PAGE = (
    "<title>Bird links</title><h1>Bird links</h1><p>These are the sites that I use most.</p><ul>"
    + cards(8, '<li><a href="http://club{n}.test/">Bird club number {n}</a>')
    + "</ul>"
)
_OTHER_SCRIPTS = {
    "chinese": (
        ["首页", "新闻", "图片", "联系我们"],
        "苍鹭是一种大型涉禽，常常长时间静立在浅水中，等待鱼类游过。它们成群在高树上筑巢。",
        "小白鹭过去很少见，如今已在沿海大部分地区繁殖。它用黄色的脚搅动泥沙，把小虾赶出来。",
        "版权所有 湿地协会",
    ),
    "russian": (
        ["Главная", "Новости", "Фото", "Контакты"],
        "Серая цапля подолгу неподвижно стоит на мелководье, а затем хватает проплывающую рыбу.",
        "Малая белая цапля раньше была редкой гостьей, а теперь гнездится почти по всему берегу.",
        "Все права защищены",
    ),
    "arabic": (
        ["الرئيسية", "أخبار", "صور", "اتصل بنا"],
        "يقف مالك الحزين ساكنا في المياه الضحلة وقتا طويلا، ثم ينقض على سمكة عابرة ويعود إلى عشه.",
        "كان البلشون الصغير زائرا نادرا، وهو يتكاثر الآن على معظم الساحل حيث يبحث عن طعامه.",
        "جميع الحقوق محفوظة",
    ),
}

_AROUND = ["Membership", "All rights reserved"]
_BESIDE = [*_AROUND, "Ten walks"]
SAMPLES = {
    "article": Sample(ARTICLE, [HERON, "Newcomers", EGRET, BITTERN], [*_BESIDE, "Lovely piece"]),
    "blog": Sample(BLOG, [HERON, EGRET], _AROUND),
    "documentation": Sample(
        DOCUMENTATION,
        ["Example", "count(survey):\n    print", "site\tWhere to count", "Dates", "never exact"],
        _BESIDE,
    ),
    "forum": Sample(FORUM, [HERON, EGRET, BITTERN], [*_AROUND, "Quote"]),
    "listing": Sample(LISTING, ["Report 0", "Report 5", f"{BITTERN[:90]} 5"], _BESIDE),
    "grid": Sample(GRID, ["Feeder 0", "Feeder 5"], _AROUND),
    "product": Sample(PRODUCT, ["bright at dusk", "640 grams"], [*_BESIDE, "basket"]),
    "table layout": Sample(TABLE_LAYOUT, [HERON, EGRET, BITTERN], _AROUND),
    "nameless": Sample(NAMELESS, [HERON, EGRET, BITTERN], _BESIDE),
    "link page": Sample(LINK_PAGE, ["use most", "number 0", "number 7"], []),
} | {
    name: Sample(
        f"<div>{' '.join(f'<a href=/{at}>{it}</a>' for at, it in enumerate(menu))}</div>"
        f"<div><p>{first}</p><p>{second}</p></div><div>© 2021 <a href=/c>{rights}</a></div>",
        [first, second],
        [menu[1], rights],
    )
    for name, (menu, first, second, rights) in _OTHER_SCRIPTS.items()
}
