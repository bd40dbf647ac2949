"""A generated web in which clusters on one topic lie behind two pages that are off it.

A cluster links to many pages on other subjects, and to a few about universities. Such a page links
to a staff list, and that to a page of another cluster. Look-alikes of both lead nowhere. Anchors
and URLs say nothing, so only what the pages look like, and where they led, can show the way.
"""

import random
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOPIC, FIRST_STEP, SECOND_STEP = "birds", "university", "staff"
WORDS = {
    "en": {
        "birds": "warbler heron plumage nest migration songbird raptor fledgling beak roost "
        "feather owl finch gull swallow flock breeding thrush kestrel sparrow",
        "university": "university faculty campus department degree semester lecture tuition "
        "admission graduate curriculum scholarship dean enrolment diploma",
        "staff": "professor office telephone biography homepage lecturer assistant secretary "
        "emeritus appointment profile colleague directory fellow vita",
        "cooking": "recipe simmer flour oven garlic butter sauce dough roast broth vinegar pastry",
        "cars": "engine sedan tyre gearbox petrol brake dealer mileage clutch bumper driver garage",
        "finance": "shares bond dividend mortgage bank interest pension investor tax loan budget",
        "football": "goal striker league referee penalty stadium coach midfield transfer fixture",
        "fashion": "dress fabric tailor catwalk silk jacket shoes designer cotton handbag collar",
        "computers": "software keyboard server network compiler database laptop password browser",
        "common": "the the of of and and in to a with for from on is was we our this that year "
        "visit report notes early local first small history people time good new week question",
        "anchors": "more,details,continue,see here,next,read on",
    },
    "zh": {
        "birds": "候鸟 羽毛 鸟巢 迁徙 鸣禽 猛禽 雏鸟 栖息 猫头鹰 海鸥 燕子 鸟群 繁殖 画眉 麻雀 "
        "白鹭 翅膀 鸟类 孵化 观鸟",
        "university": "大学 学院 校园 院系 学位 学期 讲座 学费 招生 研究生 课程 奖学金 院长 "
        "入学 文凭",
        "staff": "教授 办公室 电话 简历 主页 讲师 助理 秘书 退休 任职 简介 同事 名录 研究员 职称",
        "cooking": "菜谱 炖煮 面粉 烤箱 大蒜 黄油 酱汁 面团 烧烤 高汤 香醋 糕点",
        "cars": "发动机 轿车 轮胎 变速箱 汽油 刹车 经销商 里程 离合器 保险杠 司机 车库",
        "finance": "股票 债券 股息 房贷 银行 利率 养老金 投资者 税收 贷款 预算",
        "football": "进球 前锋 联赛 裁判 点球 球场 教练 中场 转会 赛程",
        "fashion": "连衣裙 面料 裁缝 时装 丝绸 夹克 鞋子 设计师 棉布 手提包 衣领",
        "computers": "软件 键盘 服务器 网络 编译器 数据库 笔记本 密码 浏览器",
        "common": "的 的 了 了 和 和 在 是 有 与 为 从 对 也 我们 这个 那个 今年 访问 报告 记录 "
        "早期 当地 首先 小型 历史 人们 时间 很好 新的 本周 问题",
        "anchors": "更多,详情,继续,点击这里,下一页,阅读全文",
    },
}
_OTHERS = ["cooking", "cars", "finance", "football", "fashion", "computers"]
_HOSTS = 60


@dataclass
class Page:
    subject: str
    cluster: int | None = None
    links: list[int] = field(default_factory=list)


class PlantedWeb:
    def __init__(self, language="en", seed=0, clusters=12, size=12, background=6_000):
        self.language, self._seed = language, seed
        chance = random.Random(seed)
        subjects = [*_OTHERS * 8, FIRST_STEP, SECOND_STEP]
        self.pages = [Page(chance.choice(subjects)) for _ in range(background)]
        self.clusters = [
            [self._add(Page(TOPIC, cluster)) for _ in range(size)] for cluster in range(clusters)
        ]
        for cluster, members in enumerate(self.clusters):
            for place, member in enumerate(members):
                self.pages[member].links += members[place - 1], *chance.sample(members, 2)
            for step in 1, 2:
                entry = chance.choice(self.clusters[(cluster + step) % clusters])
                second = self._add(Page(SECOND_STEP, links=[entry]))
                first = self._add(Page(FIRST_STEP, links=[second]))
                self.pages[chance.choice(members)].links.append(first)
        for page in self.pages:
            page.links += chance.sample(range(background), 3 if page.subject == TOPIC else 5)
            chance.shuffle(page.links)
        names = chance.sample(range(10**6), len(self.pages))
        self.places = [(f"site{name % _HOSTS}.test", f"/{name}") for name in names]
        self.numbers = {place: number for number, place in enumerate(self.places)}

    def _add(self, page):
        self.pages.append(page)
        return len(self.pages) - 1

    def url(self, number, port=80):
        return f"http://{self.places[number][0]}:{port}{self.places[number][1]}"

    def html(self, number, port=80):
        page, chance = self.pages[number], random.Random(f"{self._seed} {number}")
        lists, space = WORDS[self.language], " " if self.language == "en" else ""
        own, common = lists[page.subject].split(), lists["common"].split()

        def words(count):
            pools = (own if chance.random() < 0.3 else common for _ in range(count))
            return space.join(map(chance.choice, pools))

        anchors = lists["anchors"].split(",")
        paragraphs = [
            f'<p>{words(25)}. <a href="{self.url(link, port)}">{chance.choice(anchors)}</a></p>'
            for link in page.links
        ]
        title = space.join(chance.sample(own, 2))
        return f'<!doctype html><meta charset="utf-8"><title>{title}</title>{"".join(paragraphs)}'

    def requests_to_find(self, requested, clusters):
        """How many of these pages it took to enter so many clusters, the first one included."""
        found = set()
        for count, number in enumerate(requested, 1):
            found.add(self.pages[number].cluster)
            if len(found - {None}) >= clusters:
                return count
        return None


@contextmanager
def served(web):
    """Its port on 127.0.0.1, and the numbers of the pages that are requested, in order."""
    requested = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self):
            number = web.numbers.get((self.headers["Host"].partition(":")[0], self.path))
            requested.extend([] if number is None else [number])
            body = b"" if number is None else web.html(number, server.server_port).encode()
            self.send_response_only(200 if body else 404)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    class Server(ThreadingHTTPServer):
        request_queue_size, block_on_close = 256, False

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_port, requested
        finally:
            server.shutdown()
