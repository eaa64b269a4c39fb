//! OpenDocument spreadsheets. calamine would lay each out as a full grid, and does not give its merged regions.

use foldhash::{HashMap, HashSet};

use super::{Book, Region, formats, values};
use crate::documents::limits::Budget;
use crate::documents::package::Package;
use crate::documents::xml::{Element, Node, Xml};
use crate::documents::{Block, Cell, CellKind, Document, ReadError, ReadOptions};

const MANIFEST: &str = "META-INF/manifest.xml";
const CONTENT: &str = "content.xml";
const STYLES: &str = "styles.xml";
/// What a header or footer works out when it is printed.
const FIELDS: [&str; 7] = ["page-number", "page-count", "sheet-name", "file-name", "title", "date", "time"];

pub fn ods(package: &mut Package, options: ReadOptions) -> Result<Document, ReadError> {
    if package.has(MANIFEST) && package.text(MANIFEST)?.contains("encryption-data") {
        return Err(ReadError::encrypted());
    }
    let text = package.text(CONTENT)?;
    let (mut xml, root) = Xml::open(CONTENT, &text)?;
    let (mut book, mut hidden_styles, mut style) = (Book::default(), HashSet::default(), String::new());
    let (mut page_of_style, mut pages) = (HashMap::default(), HashSet::default());
    while let Some(element) = xml.descendant(&root)? {
        match element.name() {
            "style" => {
                style = element.get("name").unwrap_or_default().into_owned();
                page_of_style
                    .extend(element.get("master-page-name").map(|page| (style.clone(), page.into_owned())));
            }
            "table-properties" if element.flag("display") == Some(false) => {
                _ = hidden_styles.insert(style.clone())
            }
            "table" => {
                let Some(name) = element.get("name") else { continue };
                let hidden = element.get("style-name").is_some_and(|style| hidden_styles.contains(&*style));
                if book.wants(&name, hidden, options) {
                    let page = element.get("style-name").and_then(|style| page_of_style.get(&*style));
                    pages.insert(page.map_or("Default", String::as_str).to_owned());
                    let mut merged = Vec::new();
                    rows(&mut xml, &element, &mut 0, &mut book, &mut merged)?;
                    book.end_sheet(&name, merged);
                } else {
                    while xml.child(&element)?.is_some() {}
                }
            }
            _ => {}
        }
    }
    if package.has(STYLES) {
        margins(&package.text(STYLES)?, &pages, &mut book)?;
    }
    Ok(book.document)
}

/// Adds the headers and footers of the page styles so named.
fn margins(styles: &str, pages: &HashSet<String>, book: &mut Book) -> Result<(), ReadError> {
    let (mut xml, root) = Xml::open(STYLES, styles)?;
    while let Some(page) = xml.descendant(&root)? {
        if page.name() != "master-page" || !page.get("name").is_some_and(|name| pages.contains(&*name)) {
            continue;
        }
        while let Some(margin) = xml.child(&page)? {
            while margin.flag("display") != Some(false)
                && let Some(paragraph) = xml.descendant(&margin)?
            {
                if paragraph.name() == "p" {
                    let mut text = String::new();
                    add_text(&mut xml, &paragraph, &FIELDS, &mut book.budget, &mut text)?;
                    book.budget.spend(&text)?;
                    book.document.blocks.push(Block::Margin { text });
                }
            }
        }
    }
    Ok(())
}

fn count(element: &Element, name: &str) -> u32 {
    element.number(name).unwrap_or(1).max(1)
}

/// Rows may stand in groups, and one row or cell may stand for many that are alike.
fn rows(
    xml: &mut Xml,
    parent: &Element,
    next: &mut u32,
    book: &mut Book,
    merged: &mut Vec<Region>,
) -> Result<(), ReadError> {
    while let Some(row) = xml.child(parent)? {
        if matches!(row.name(), "table-row-group" | "table-header-rows" | "table-rows") {
            rows(xml, &row, next, book, merged)?;
        }
        if row.name() != "table-row" {
            continue;
        }
        let (mut filled, mut column) = (Vec::new(), 0u32);
        let indexes = *next..next.saturating_add(count(&row, "number-rows-repeated"));
        while let Some(element) = xml.child(&row)? {
            let columns = column..column.saturating_add(count(&element, "number-columns-repeated"));
            let [down, across] =
                ["number-rows-spanned", "number-columns-spanned"].map(|name| count(&element, name) - 1);
            if down > 0 || across > 0 {
                merged.push(Region {
                    start: (*next, column),
                    end: (next.saturating_add(down), column.saturating_add(across)),
                });
            }
            column = columns.end;
            let (kind, text) = value(xml, &element, &mut book.budget)?;
            if !text.trim().is_empty() {
                // Refused before the copies are made.
                book.budget.check(columns.len().saturating_mul(indexes.len()))?;
                filled.push((columns, kind, text));
            }
        }
        *next = indexes.end;
        for index in indexes.take_while(|_| !filled.is_empty()) {
            for (columns, kind, text) in &filled {
                columns
                    .clone()
                    .try_for_each(|column| book.add(index, Cell::new(column, *kind, text.clone())))?;
            }
        }
    }
    Ok(())
}

fn value(xml: &mut Xml, cell: &Element, budget: &mut Budget) -> Result<(CellKind, String), ReadError> {
    let mut shown = String::new();
    while let Some(paragraph) = xml.child(cell)? {
        if paragraph.name() == "p" {
            add_text(xml, &paragraph, &[], budget, &mut shown)?;
            shown.push('\n');
        }
    }
    let has_paragraph = shown.pop().is_some();
    let formula = cell.get("formula");
    Ok(if formula.is_some() && (shown.starts_with('#') || shown.starts_with("Err:")) {
        (CellKind::Error, shown)
    } else if let Some(number) = cell.number("value") {
        let mut own = Cell::new(0, CellKind::Number, values::number(number));
        match cell.get("value-type").as_deref() {
            Some("percentage") => own.kind = CellKind::Percent,
            _ => formats::follow_shown(&mut own, number, &shown),
        }
        (own.kind, own.text)
    } else if let Some(date) = cell.get("date-value") {
        (CellKind::Date, values::iso_date(&date))
    } else if let Some(time) = cell.get("time-value") {
        (CellKind::Date, values::iso_duration(&time))
    } else if let Some(truth) = cell.flag("boolean-value") {
        values::truth(truth)
    } else if let Some(formula) = formula.filter(|_| !has_paragraph && cell.get("value-type").is_none()) {
        (
            CellKind::Uncomputed,
            format!("={}", formula.split_once('=').map_or(&*formula, |(_, formula)| formula)),
        )
    } else {
        (CellKind::Text, cell.get("string-value").filter(|_| !has_paragraph).map_or(shown, Into::into))
    })
}

fn add_text(
    xml: &mut Xml,
    parent: &Element,
    left_out: &[&str],
    budget: &mut Budget,
    out: &mut String,
) -> Result<(), ReadError> {
    while let Some(node) = xml.node(parent)? {
        match node {
            Node::Text(text) => out.push_str(&text),
            Node::Element(element) => match element.name() {
                "s" => {
                    let spaces = count(&element, "c") as usize;
                    budget.spend_on(0, spaces)?;
                    out.push_str(&" ".repeat(spaces));
                }
                "tab" => out.push('\t'),
                "line-break" => out.push('\n'),
                "annotation" => {}
                name if left_out.contains(&name) => {}
                _ => add_text(xml, &element, left_out, budget, out)?,
            },
        }
    }
    Ok(())
}
