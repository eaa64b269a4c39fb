"""Free text for synthetic invoices: a few house styles, one Chinese and one with boilerplate."""

from __future__ import annotations

from random import Random


def phrases(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.split(",")]


QUALITIES = phrases(
    "galvanised, frozen, recycled, flat-packed, organic, refurbished, laminated, stainless, woven,"
    "dried, hydraulic, ceramic, insulated, printed, forged, bottled, surplus, calibrated, oak,"
    "anodised, vacuum-packed, quilted, glazed, extruded, bleached, smoked, modular, waxed, zinc"
)
GOODS = phrases(
    "brackets, valves, floor tiles, work jackets, pump housings, cable drums, apricots, gearboxes,"
    "shelving, roof panels, bearings, yarn, brake discs, kitchen sinks, light fittings, pipework,"
    "window frames, mackerel, juice cartons, office chairs, switchgear, hinges, fertiliser, tyres,"
    "plywood, jam jars, compressors, bicycle forks, wallpaper, conveyor belts, syringes, awnings"
)
REMARKS = phrases(
    "tail lift needed, left at gate, driver waited for a dock, rebooked after a storm, keep dry,"
    "do not stack, part load, night delivery, checked by customs, forklift on site, call ahead,"
    "wrapping renewed, weighed again at the hub, missed the first sailing, narrow access, fragile"
)
BOILERPLATE = "Carried under our standard conditions."
CHINESE_GOODS = phrases(
    "镀锌支架, 冷冻水产, 液压阀门, 陶瓷地砖, 电缆卷盘, 办公座椅, 不锈钢水槽, 汽车刹车盘, 棉纱,"
    "胶合板, 空气压缩机, 照明灯具, 玻璃瓶罐, 输送皮带, 医用耗材, 铝合金窗框, 复合肥料, 轴承,"
    "工作服, 配电柜"
)
CHINESE_REMARKS = phrases(
    "需尾板卸货, 夜间送达, 海关查验后放行, 严禁堆叠, 注意防潮, 到货前电话联系, 因台风改期,"
    "中转时复磅"
)
SYLLABLES = phrases(
    "ka, vel, mor, tis, an, dru, pex, ol, quin, zar, bel, fo, gri, hul, jen, lys, nor, op, rav,"
    "sku, tam, ur, wex, yl, bra, cid, em, ith, osk, pru"
)
HANZI = "澜川青屿鹤原云岫临汐望舒栖岚砚湖恒远瑞禾嘉澄启衡博屹泰岑弘溪润珩卓景初华致松澈锦南溟"


def name(random: Random) -> str:
    """A made-up word, for a town or a firm."""
    return "".join(random.choices(SYLLABLES, k=random.choice((2, 3, 3)))).title()


def narrative(random: Random) -> str:
    pick, style = random.choice, random.random()
    reference, count = random.randrange(10**6, 10**7), random.randrange(2, 90)
    if style < 0.15:
        firm, start, stop = ("".join(random.choices(HANZI, k=k)) for k in (4, 2, 2))
        cargo = f"{pick(CHINESE_GOODS)}{count}件"
        return (
            f"承运{firm}公司{cargo}，自{start}至{stop}，{pick(CHINESE_REMARKS)}，单号{reference}。"
        )
    cargo = f"{pick(QUALITIES)} {pick(GOODS)}"
    firm, start, stop = name(random), name(random), name(random)
    if style < 0.45:
        route = f"{start} to {stop}"
        return f"{count} lots of {cargo} for {firm}, {route}; {pick(REMARKS)}. Ref {reference}"
    if style < 0.65:
        return (
            f"{start}-{stop}: {cargo} and {pick(GOODS)} ({firm}, job {reference}), {pick(REMARKS)}"
        )
    return f"Haulage of {cargo} from {firm}, {start}, to {stop}, ref {reference}. {BOILERPLATE}"


def retold(random: Random, text: str) -> str:
    """The text with up to five slips, so that it lands on either side of a threshold."""
    for _ in range(random.randrange(6)):
        at = random.randrange(len(text))
        text = text[:at] + random.choice("aeiost19") + text[at + 1 :]
    return text.upper() if random.random() < 0.2 else text
