//! Records from sheets, Word files and Markdown, and documents as records.

mod documents;
mod entities;
mod files;
mod formats;
mod forms;
mod parts;
mod places;
mod spellings;
mod tables;
mod units;

use crate::support::Sample;

const PROJECT: &str = "\
type: object
additionalProperties: false
required: [id]
properties:
  id: { type: string, title: 编号 }
  name: { type: string, title: 名称 }
  budget: { type: number, title: 预算 }
  count: { type: integer, title: 数量 }
  day: { type: string, format: date, title: 日期 }
  kind: { enum: [科创, 普通], title: 类型 }
  renewal: { type: boolean, title: 续建 }
  needs: { type: array, items: { enum: [网络, 存储] }, title: 需求 }
  size:
    title: 资源
    properties: { vcpu: { type: integer }, memory_gb: { type: integer, title: 内存 } }
  lines:
    type: array
    items:
      additionalProperties: false
      required: [item, amount]
      properties: { item: { type: string, title: 科目 }, amount: { type: number, title: 金额 } }
";

/// A workspace whose `projects` come from one file. `settings` are more keys of their entry in the manifest.
fn office(extension: &str, bytes: impl AsRef<[u8]>, settings: &str) -> Sample {
    let from = format!("outputs/projects.{extension}");
    let entry = format!("{{ framework: project, from: {from}, key: id, {settings} }}");
    Sample::empty()
        .file("iwe.yaml", format!("format: 1\nname: office\ncollections:\n  projects: {entry}\n"))
        .file("frameworks/project.yaml", PROJECT)
        .file(&from, bytes)
}

/// Each record's values, as `id=A budget=1`; or else the findings.
fn read(sample: &Sample) -> String {
    let messages = sample.messages();
    if !messages.is_empty() {
        return messages.join("; ");
    }
    let show = |record: &serde_json::Value| {
        let mut fields: Vec<_> = record.as_object().unwrap().iter().collect();
        fields.sort_by_key(|(name, _)| (*name != "id", *name));
        let fields =
            fields.iter().map(|(name, value)| format!("{name}={}", value.to_string().replace('"', "")));
        fields.collect::<Vec<_>>().join(" ")
    };
    sample.load().records("projects").unwrap().iter().map(show).collect::<Vec<_>>().join("; ")
}

/// What a table gives as CSV, as a sheet and in a Word file, which must agree.
fn read_table(table: &str, settings: &str) -> String {
    let files = [
        ("csv", files::csv(table)),
        ("xlsx", files::xlsx(&[("表", table)])),
        ("docx", files::docx(&[table])),
    ];
    let [csv, xlsx, docx] = files.map(|(extension, bytes)| read(&office(extension, bytes, settings)));
    if csv == xlsx && csv == docx { csv } else { format!("csv: {csv}, xlsx: {xlsx}, docx: {docx}") }
}
