import pytest
from selectolax.lexbor import LexborHTMLParser

from hubwalk.core.urls import Base
from hubwalk.parsing.metadata.media import Media, read_media

SITE = "https://birds.test/"


def media(markup, url=SITE):
    return read_media(LexborHTMLParser(markup), Base(url or "file:///"), url)


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="wren.jpg">',
        '<img src="grey.jpg" data-src="wren.jpg" width="1" height="1">',
        '<img src="data:image/gif;base64,R0lG" data-lazy-src="wren.jpg">',
        '<img src="/spacer.gif" srcset="small.jpg 300w,wren.jpg 900w, mid.jpg 600w">',
        '<img srcset="small.jpg, wren.jpg 1.5x">',
        '<picture><source srcset="wren.webp"><img src="wren.jpg"></picture>',
        '<picture><source srcset="wren.jpg 2x"><img></picture>',
        '<img data-src="wren.jpg"><noscript><img src="wren.jpg"></noscript>',
    ],
)
def test_one_address_for_each_picture(markup):
    assert media(markup) == [Media("image", SITE + "wren.jpg", "", "")]


def test_url_in_a_srcset_may_hold_commas():
    assert media('<img srcset="w_1,h_1/a.jpg 1x, w_2,h_2/a.jpg 2x">')[0].url.endswith("2,h_2/a.jpg")


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="/count" width="1" height="1">',
        '<img src="/count" style="width:1px">',
        '<img src="https://www.facebook.com/tr?id=1">',
        '<img src="data:image/png;base64,AAAA"><img src=""><img src><img src="http://[">',
        '<iframe src="https://maps.test/embed"></iframe><video src="blob:x"></video>',
    ],
)
def test_what_is_no_media(markup):
    assert media(markup) == []


@pytest.mark.parametrize(
    "markup",
    [
        "<figure><a><img src=a.jpg></a><figcaption>A <i>wren</i></figcaption></figure>",
        "<figure><figcaption>A wren</figcaption><div><img src=a.jpg></div></figure>",
        '<div class="wp-caption"><img src=a.jpg><p class="wp-caption-text">A wren</p></div>',
        '<dl><dt><img src=a.jpg></dt><dd class="gallery-caption">A wren</dd></dl>',
    ],
)
def test_caption_belongs_to_its_own_picture(markup):
    assert [it.caption for it in media(f"<div>{markup}<img src=b.jpg></div>")] == ["A wren", ""]


def test_gallery_caption_is_for_pictures_without_one():
    inner = "<figure><img src=a.jpg><figcaption>Wren</figcaption></figure><img src=b.jpg>"
    found = media(f"<figure>{inner}<figcaption>Birds</figcaption></figure>")
    assert [it.caption for it in found] == ["Wren", "Birds"]


def test_repeat_adds_what_the_first_lacked():
    assert [it.alt for it in media('<img src=a.jpg><img src="/a.jpg" alt=" A\nwren">')] == [
        "A wren"
    ]


def test_recordings_and_players():
    found = media(
        '<figure><audio><source src="song.ogg"><source src="song.mp3"></audio>'
        '<figcaption>Song</figcaption></figure><video src="nest.mp4" aria-label="Nest"></video>'
        '<iframe data-src="//www.youtube.com/embed/abc" title="Flight"></iframe>'
        '<iframe src="https://player.vimeo.com/video/12"></iframe>'
    )
    assert found == [
        Media("audio", SITE + "song.ogg", "", "Song"),
        Media("video", SITE + "nest.mp4", "Nest", ""),
        Media("video", "https://www.youtube.com/embed/abc", "Flight", ""),
        Media("video", "https://player.vimeo.com/video/12", "", ""),
    ]


def test_saved_file_keeps_relative_references():
    found = media(f'<img src="../a b.jpg"><img src="{SITE}b.jpg"><img src="data:,x">', url=None)
    assert [it.url for it in found] == ["../a b.jpg", SITE + "b.jpg"]


@pytest.mark.parametrize(
    ("markup", "name"),
    [
        ('<img src="wren.jpg" data-lazy="true">', "wren.jpg"),
        ('<img src="clear.png" alt="Clear sky" width="200"><img src="a/clear.png">', "clear.png"),
        ('<img srcset="small.jpg .5x, wren.jpg 0.7x">', "wren.jpg"),
        ('<img srcset="small.jpg 2x, wren.jpg 1e1x">', "wren.jpg"),
    ],
)
def test_unusual_attributes(markup, name):
    assert [item.url for item in media(markup)] == [SITE + name]
