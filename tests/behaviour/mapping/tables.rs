//! Tables as people lay them out.

use super::files::{docx, xlsx};
use super::{office, read, read_table};
use crate::support::table;

const TWO: &str = "id=A budget=1; id=B budget=2";

#[test]
fn what_surrounds_the_records_is_passed_over() {
    let rows = [
        "id|budget\nA|1\nB|2",
        "编 号|预算：\nA|1\nB|2",
        "2026年项目表|<\n填报单位：甲|日期：五月\n编号|预算\nA|1\n|\nB|2",
        "序号|编号|预算\n1|A|1\n2|B|2\n3||",
        "编号|预算\nA|1\n编号|预算\nB|2",
        "编号|预算\nA|1\n小计|1\nB|2\n合 计：|99",
        "序号|编号|预算\n1|A|1\n2|B|2\n总计|<|3",
        "序号|编号|预算\n1|A|1\n2|B|2\n3|合计|3",
        "id|budget\nA|1\nSubtotal|1\nB|2\nTOTAL|3",
        "编号|预算\nA|1\n硬件小计|1\nB|2",
        "编号|预算\nA|1\nB|2\n以下空白\n注：预算含税。\n制表人：甲|日期：五月",
        "编号|预算|数量\nA|1|—\nB|2|/",
    ];
    table(&rows.map(|row| (row, TWO)), |text| read_table(text, ""));
}

#[test]
fn a_record_is_never_taken_for_a_total_or_a_note() {
    let doubt = "the row `Total` looks like a total, but is not the sum of those above";
    let rows = [
        (("id|budget\nA|1\nTotal|5", ""), doubt),
        (("id|budget\nA|1\nTotal|5", "totals: keep"), "id=A budget=1; id=Total budget=5"),
        (("id|budget\nA|1\nTotal|5", "totals: skip"), "id=A budget=1"),
        (("id|name|budget\nTotal|oil|5", ""), "id=Total budget=5 name=oil"),
        (("编号|名称|预算\nA|合计|5", "totals: keep"), "id=A budget=5 name=合计"),
        (("类型|编号|预算\n科创|A|5\n科创|小计|5", ""), "id=A budget=5 kind=科创"),
        (("名称|编号\n统计合计|A\n备注：甲|B", ""), "id=A name=统计合计; id=B name=备注：甲"),
        (("id|name\nname|budget", ""), "id=name name=budget"),
        (("编号|预算\nA|1\nB|", ""), "id=A budget=1; id=B"),
        (("编号|名称\n元|台", ""), "id=元 name=台"),
    ];
    table(&rows, |(text, settings)| read_table(text, settings));
}

#[test]
fn a_header_may_take_two_rows() {
    let sized = "id=A size={memory_gb:8,vcpu:2}";
    let rows = [
        (("编号|资源|<\n^|vCPU|内存（GB）\nA|2|8", ""), sized),
        (("项目表|<|<\n编号|核定配置|<\n^|vCPU|内存\nA|2|8", ""), sized),
        (("基本信息|<|资源\n编号|名称|vCPU\nA|甲|2", ""), "id=A name=甲 size={vcpu:2}"),
        (("编号|预算|数量\n^|（万元）|台\nA|2|8", ""), "id=A budget=20000 count=8"),
        (("编号|申请|<|核定|<\n^|vCPU|内存|vCPU|内存\nA|4|16|2|8", ""), "two columns are named `size.vcpu`"),
        (("编号|申请|<|核定|<\n^|vCPU|内存|vCPU|内存\nA|4|16|2|8", "ignore: [申请]"), sized),
    ];
    table(&rows, |(text, settings)| read_table(text, settings));
}

#[test]
fn a_cell_merged_downwards_is_in_each_row_and_one_merged_across_is_a_caption() {
    let text = "类型|编号|预算\n第一批|<|<\n科创|A|1\n^|B|2\n^|小计|3";
    for sample in [office("xlsx", xlsx(&[("表", text)]), ""), office("docx", docx(&[text]), "")] {
        assert_eq!(read(&sample), "id=A budget=1 kind=科创; id=B budget=2 kind=科创");
    }
}

#[test]
fn the_mapping_gives_other_spellings() {
    let mapping = "fields: { id: { labels: [立项号] }, size.vcpu: { labels: [处理器] }, \
                   kind: { values: { 科技创新: 科创, 待定: '' } } }";
    let rows = [
        (("立项号|处理器|类型\nA|2|科技 创新\nB||待定", mapping), "id=A kind=科创 size={vcpu:2}; id=B"),
        (("编号|经办\nA|甲", "layout: rows"), "the framework has no field `经办`"),
        (("编号|经办\nA|甲", "layout: rows, ignore: [经办]"), "id=A"),
        (("编号|日期\nA|03/04/2026", ""), "`03/04/2026` is ambiguous: it could be 2026-04-03 or 2026-03-04"),
        (("编号|日期\nA|03/04/2026", "dates: month_first"), "id=A day=2026-03-04"),
        (("编号|预算\nA|1,200", "decimal: comma"), "id=A budget=1.2"),
        (("甲|乙\n1|2", ""), "no header row names the framework's fields"),
    ];
    table(&rows, |(text, settings)| read_table(text, settings));
}

#[test]
fn a_slip_in_the_mapping_is_placed() {
    let rows = [
        ("fields: { budgte: { labels: [a] } }", "manifest budgte"),
        ("fields: { lines.cost: { labels: [a] } }", "manifest lines.cost"),
        ("fields: { name: { unit: 元 } }", "manifest name"),
        ("fields: { budget: { written_in: 桶 } }", "manifest 桶"),
        ("fields: { kind: { values: { 科创: 科技创新 } } }", "manifest kind"),
        ("layout: grid", "manifest grid"),
    ];
    table(&rows, |settings| office("csv", "id\nA\n", settings).marked().join("; "));
}

#[test]
fn one_sheet_or_table_is_chosen() {
    let (first, second) = ("编号|预算\nA|1", "编号|预算\nB|2");
    let book = xlsx(&[("说明", "编号|由系统给出"), ("一月", first), ("二月", second)]);
    let rows = [
        ("", "the sheet `一月` and the sheet `二月` both fit"),
        ("sheet: 二月", "id=B budget=2"),
        ("sheet: '*'", TWO),
        ("sheet: 三季度", "there is no sheet `三季度`"),
    ];
    table(&rows, |settings| read(&office("xlsx", &book, settings)));
    assert!(office("xlsx", &book, "").findings()[0].hint.as_ref().unwrap().contains("`sheet:`"));

    let report = docx(&["人员|职责\n甲|乙", "表2 去年", first, "表3 今年", second]);
    let rows = [
        ("", "table 2 and table 3 both fit"),
        ("table: 2", "id=A budget=1"),
        ("table: 今年", "id=B budget=2"),
        ("table: '*'", TWO),
        ("table: 4", "there is no table `4`"),
    ];
    table(&rows, |settings| read(&office("docx", &report, settings)));
}

#[test]
fn a_formula_counts_only_with_a_stored_value() {
    let rows = [
        ("编号|预算\nA|=1+1→2", "id=A budget=2"),
        ("编号|预算\nA|=1+1", "the formula `=1+1` has no stored value"),
        ("编号|名称\nA|=1/0→#DIV/0!", "this cell holds the error `#DIV/0!`"),
        ("id|budget\nA|1.234\nTotal|=SUM(B2:B2)", "id=A budget=1.234"),
    ];
    table(&rows, |text| read(&office("xlsx", xlsx(&[("表", text)]), "")));
}

#[test]
fn a_lock_file_is_no_document_and_a_broken_one_is_reported() {
    let sample = office("xlsx", xlsx(&[("表", "编号|预算\nA|1\nB|2")]), "")
        .edit("iwe.yaml", "outputs/projects.xlsx", "'outputs/*.xlsx'")
        .file("outputs/~$projects.xlsx", "\u{6}someone");
    assert_eq!(read(&sample), TWO);
    assert_eq!(sample.file("outputs/cut.xlsx", b"PK\x03\x04").found(), ["unreadable -"]);
}
