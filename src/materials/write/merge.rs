//! Decides what becomes of each record of a file, and proves that the result says just that.

use std::sync::Arc;

use foldhash::HashMap;

use super::edits::{Edits, Fate, Slot};
use super::encoding::Encoded;
use super::{csv, format_of, json, markdown, require_whole, yaml_splice};
use crate::facts::{Key, Record, Value};
use crate::materials::{Format, Input, Reading, Source, Target, Unreadable, finish, parse, read_file};

/// `old` with each key's records replaced by the one given (in the place of the first, or at the end if
/// there is none), or removed for `None`. Of two changes to one key, the later holds.
pub fn splice(
    name: &str,
    old: &[u8],
    target: Target<'_>,
    key_of: &dyn Fn(&Record) -> Option<Key>,
    changes: &[(Key, Option<Record>)],
) -> Result<Vec<u8>, String> {
    let (format, target) = (format_of(name)?, Target { condense: None, ..target });
    let given: Vec<_> = changes.iter().filter_map(|(_, record)| record.as_ref()).collect();
    require_whole(given.iter().copied())?;
    let wider = (format == Format::Csv)
        .then(|| edit(name, old, target, key_of, &[], |edits, _, _| csv::add_columns(edits, &given, target)));
    let wider = wider.transpose()?;
    edit(name, wider.as_deref().unwrap_or(old), target, key_of, changes, |edits, slots, added| {
        match format {
            Format::Json => json::splice_document(edits, slots, added),
            Format::JsonLines => json::splice_lines(edits, slots, added),
            Format::Yaml => yaml_splice::splice(edits, slots, added),
            Format::Markdown => markdown::splice(edits, slots, added, target.mapping),
            Format::Csv => csv::splice(edits, slots, added, target)?,
        }
        Ok(())
    })
}

/// `old` as `make` edits it, if that brings about these changes and no others.
fn edit(
    name: &str,
    old: &[u8],
    target: Target<'_>,
    key_of: &dyn Fn(&Record) -> Option<Key>,
    changes: &[(Key, Option<Record>)],
    make: impl FnOnce(&mut Edits<'_>, &[Slot<'_>], &[&Record]) -> Result<(), Unreadable>,
) -> Result<Vec<u8>, String> {
    let format = format_of(name)?;
    let unreadable = |why: &str| format!("`{name}` cannot be read whole ({why}); repair it first");
    let (encoded, text) = Encoded::open(old, format).map_err(|problem| unreadable(&problem.message))?;
    let source = Source::from_text(name.to_owned(), text);
    let parsed = parse(&source, format, target);
    let Reading { source, records, problems } = finish(source, Some(0), parsed);
    if let Some(problem) = problems.first() {
        return Err(unreadable(&problem.message));
    }
    // Such a row or item may hide any key, and its extent is in doubt.
    if matches!(format, Format::Csv | Format::Yaml | Format::Markdown)
        && let Some(at) = records.iter().position(|record| !matches!(record.value(), Value::Object(_)))
    {
        let why = records[at].flaws().next().map_or("it has no fields", |flaw| &flaw.message);
        return Err(unreadable(&format!("record {}: {why}", at + 1)));
    }

    let (slots, added) = plan(&records, key_of, changes);
    let mut edits = Edits::new(source.text());
    let refusal = |why: String| format!("`{name}` cannot take this change: {why}");
    make(&mut edits, &slots, &added)
        .map_err(|problem| refusal(format!("{}; make the change by hand", problem.message)))?;
    if edits.list.is_empty() && changes.is_empty() {
        return Ok(old.to_vec());
    }
    let new = Arc::new(encoded.apply(edits).map_err(refusal)?);

    let staying = slots.iter().filter_map(|slot| match slot.fate {
        Fate::Keep => Some((slot.old?, false)),
        Fate::Replace(given) => Some((given, true)),
        Fate::Remove => None,
    });
    let expected: Vec<_> = staying.chain(added.iter().map(|given| (*given, true))).collect();
    let back = read_file(&Input::Held(Some(Arc::clone(&new))), name.to_owned(), 0, target);
    verify(back, &expected).map_err(|why| {
        let has_aliases = format == Format::Yaml && yaml_splice::has_aliases(source.text());
        let advice = if has_aliases { "write out any anchors that records share, or " } else { "" };
        refusal(format!("{why}; {advice}make the change by hand"))
    })?;
    Ok(Arc::unwrap_or_clone(new))
}

/// The fate of each record, and the records to add after them.
fn plan<'r>(
    records: &'r [Record],
    key_of: &dyn Fn(&Record) -> Option<Key>,
    changes: &'r [(Key, Option<Record>)],
) -> (Vec<Slot<'r>>, Vec<&'r Record>) {
    let mut pending: HashMap<_, _> = changes.iter().map(|(key, record)| (*key, record.as_ref())).collect();
    let slot = |record: &'r Record| {
        let (origin, len) = record.origin().expect("the file was read with an id");
        let change = key_of(record).and_then(|key| pending.get_mut(&key));
        let fate = change.map_or(Fate::Keep, |given| given.take().map_or(Fate::Remove, Fate::Replace));
        Slot { span: origin.offset as usize..origin.offset as usize + len, old: Some(record), fate }
    };
    let mut slots: Vec<_> = records.iter().map(slot).collect();
    let mut added: Vec<_> = changes.iter().filter_map(|(key, _)| pending.remove(key)?).collect();
    // INVARIANT: records are added after one that stays, unless the file had none.
    if let Some(last) = slots.last_mut().filter(|last| !last.stays() && !added.is_empty()) {
        (last.old, last.fate) = (None, Fate::Replace(added.remove(0)));
    }
    (slots, added)
}

/// `expected` also tells whether each record was given, rather than left untouched.
fn verify(back: Reading, expected: &[(&Record, bool)]) -> Result<(), String> {
    if let Some(problem) = back.problems.first() {
        return Err(format!("it would no longer be readable ({})", problem.message));
    }
    if back.records.len() != expected.len() {
        return Err(format!("{} records would read back as {}", expected.len(), back.records.len()));
    }
    for (number, (found, (wanted, is_given))) in (1..).zip(back.records.iter().zip(expected)) {
        let which = if *is_given { "new" } else { "untouched" };
        if found.value() != wanted.value() {
            let part = differing_field(&wanted.value(), &found.value()).unwrap_or_default();
            return Err(format!("{part}the {which} record {number} would read back differently"));
        }
        // Null equals absent, yet only null fills a required field.
        if let Some(flaw) = found.flaws().nth(wanted.flaws().len()) {
            let why = &flaw.message;
            return Err(format!("the {which} record {number} would break its framework ({why})"));
        }
    }
    Ok(())
}

fn differing_field(wanted: &Value<'_>, found: &Value<'_>) -> Option<String> {
    let (Value::Object(wanted), Value::Object(found)) = (wanted, found) else { return None };
    let (name, _) = wanted.members().find(|(name, value)| found.get(name).unwrap_or_default() != *value)?;
    Some(format!("`{}` of ", crate::diagnostic::clip(name).escape_debug()))
}
