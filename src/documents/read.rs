//! Finds out what a file is, from its bytes before its name, and calls that kind's reader.

use std::panic::catch_unwind;

use memchr::memmem;

use super::limits::{self, Budget};
use super::package::Package;
use super::xml::Xml;
use super::{Block, Document, ReadError, ReadOptions, margins, markdown, outline, pdf, sheets, slides, word};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Word,
    Workbook,
    Slides,
    Pdf,
    Markdown,
    Text,
    Csv,
}

const OLD_OFFICE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
const KINDS: &str = "docx, xlsx, xls, ods, csv, tsv, pptx, pdf, md and txt can be read";

impl Kind {
    fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "docx" | "docm" | "dotx" | "dotm" => Self::Word,
            "xlsx" | "xlsm" | "xltx" | "xltm" | "xls" | "et" | "ods" => Self::Workbook,
            "pptx" | "pptm" | "ppsx" | "potx" => Self::Slides,
            "pdf" => Self::Pdf,
            "md" | "markdown" => Self::Markdown,
            "txt" | "text" => Self::Text,
            "csv" | "tsv" => Self::Csv,
            _ => return None,
        })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Word => "a Word document",
            Self::Workbook => "a workbook",
            Self::Slides => "a presentation",
            Self::Pdf => "a PDF",
            Self::Markdown | Self::Text | Self::Csv => "plain text",
        }
    }
}

/// A file's name without its folders, as its stem and its extension in lowercase.
pub(super) fn name_parts(path: &str) -> (&str, String) {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    (stem, extension.to_ascii_lowercase())
}

/// Whether `name` ends as a kind of document that has to be saved anew before it can be read.
pub(super) fn needs_converting(name: &str) -> bool {
    matches!(&*name_parts(name).1, "doc" | "wps" | "rtf" | "odt" | "ppt" | "dps" | "odp" | "xlsb")
}

impl Document {
    /// Reads the bytes of the file `name`. The name decides only between the kinds of plain text.
    pub fn read(name: &str, bytes: &[u8], options: ReadOptions) -> Result<Self, ReadError> {
        check_file_size(bytes.len() as u64)?;
        let (stem, extension) = name_parts(name);
        let (kind, mut document) = catch_unwind(|| by_content(stem, &extension, bytes, options))
            .unwrap_or_else(|_| Err(ReadError::damaged("its reader gave up on it")))?;
        if Kind::of_extension(&extension).is_some_and(|named| named != kind) {
            let warning =
                format!("the file is named `.{extension}`, but is {} and was read as that", kind.name());
            document.warnings.insert(0, warning);
        }
        margins::gather(&mut document.blocks);
        if matches!(kind, Kind::Word | Kind::Pdf | Kind::Text) {
            outline::promote_typed_headings(&mut document.blocks);
        }
        outline::name_tables(&mut document.blocks);
        document.check_grids()?;
        Ok(document)
    }

    /// Whether `name` ends as a kind of file that can be read.
    pub fn can_read(name: &str) -> bool {
        Kind::of_extension(&name_parts(name).1).is_some()
    }
}

pub(super) fn check_file_size(bytes: u64) -> Result<(), ReadError> {
    if bytes > limits::FILE_BYTES {
        return Err(ReadError::too_large(format!(
            "is larger than the limit of {} MiB",
            limits::FILE_BYTES >> 20
        )));
    }
    Ok(())
}

type Found = Result<(Kind, Document), ReadError>;

fn by_content(stem: &str, extension: &str, bytes: &[u8], options: ReadOptions) -> Found {
    // A PDF may have other bytes before its mark, but so may a text that speaks of PDF.
    let reach = if extension == "pdf" { 1024 } else { 5 };
    if bytes.starts_with(b"PK\x03\x04") {
        zipped(bytes, options)
    } else if bytes.starts_with(OLD_OFFICE) {
        old_office(bytes, options)
    } else if memmem::find(&bytes[..bytes.len().min(reach)], b"%PDF-").is_some() {
        Ok((Kind::Pdf, pdf::read(bytes)?))
    } else if bytes.starts_with(b"{\\rtf") {
        Err(ReadError::other_kind("in Rich Text Format (RTF)", ".docx"))
    } else {
        plain(stem, extension, bytes)
    }
}

fn zipped(bytes: &[u8], options: ReadOptions) -> Found {
    let mut package = Package::open(bytes)?;
    let Some(name) = package.main_part()? else {
        let media_type = if package.has("mimetype") { package.text("mimetype")? } else { String::new() };
        return match media_type.trim().trim_end_matches("-template").rsplit('.').next() {
            Some("spreadsheet") => Ok((Kind::Workbook, sheets::ods(&mut package, options)?)),
            Some("text") => Err(ReadError::other_kind("an OpenDocument text (.odt)", ".docx")),
            Some("presentation") => {
                Err(ReadError::other_kind("an OpenDocument presentation (.odp)", ".pptx"))
            }
            _ if package.has("[Content_Types].xml") => Err(ReadError::damaged("its main part is missing")),
            _ => Err(ReadError::new(
                "the file is a zip archive, not a document",
                "unpack it, and read its files",
            )),
        };
    };
    if name.ends_with(".bin") {
        return Err(ReadError::other_kind("a binary workbook (.xlsb)", ".xlsx"));
    }
    let text = package.text(&name)?;
    let links = package.relationships(&name)?;
    let (mut xml, root) = Xml::open(&name, &text)?;
    Ok(match root.name() {
        "document" => (Kind::Word, word::read(&mut package, &links, &mut xml, &root, options)?),
        "workbook" => (Kind::Workbook, sheets::xlsx(bytes, &mut package, &links, &mut xml, &root, options)?),
        "presentation" => (Kind::Slides, slides::read(&mut package, &links, &mut xml, &root, options)?),
        _ => return Err(ReadError::new("the file is an Office file of a kind that cannot be read", KINDS)),
    })
}

/// The container of Office 97 to 2003, which also wraps newer files that have a password.
fn old_office(bytes: &[u8], options: ReadOptions) -> Found {
    let has_stream = |name: &str| {
        let name: Vec<u8> = name.bytes().chain([0]).flat_map(|byte| [byte, 0]).collect();
        memmem::find(bytes, &name).is_some()
    };
    // A workbook comes first, since it may have any of the others embedded in it.
    let error = match sheets::xls(bytes, options) {
        Ok(document) => return Ok((Kind::Workbook, document)),
        Err(error) => error,
    };
    Err(if has_stream("EncryptedPackage") {
        ReadError::encrypted()
    } else if has_stream("PowerPoint Document") {
        ReadError::other_kind("an old presentation (.ppt or .dps)", ".pptx")
    } else if has_stream("WordDocument") {
        ReadError::other_kind("an old Word document (.doc or .wps)", ".docx")
    } else if is_cut_short(bytes) && error.message != ReadError::encrypted().message {
        ReadError::truncated()
    } else {
        error
    })
}

/// The container is made of whole sectors, and its header says in which one its directory starts.
fn is_cut_short(bytes: &[u8]) -> bool {
    let directory = bytes.get(48..).and_then(<[u8]>::first_chunk).map(|sector| u32::from_le_bytes(*sector));
    !bytes.len().is_multiple_of(512)
        || directory.is_none_or(|sector| sector as usize >= bytes.len() / 512 - 1)
}

fn plain(stem: &str, extension: &str, bytes: &[u8]) -> Found {
    let named = Kind::of_extension(extension);
    let text = super::text::decode_text(bytes);
    if let Some(kind @ (Kind::Markdown | Kind::Text | Kind::Csv)) = named {
        let text = text?;
        if text.contains('\0') {
            return Err(ReadError::new("the file holds bytes that are not text", "save it as UTF-8"));
        }
        let document = match kind {
            Kind::Markdown => markdown::read(&text)?,
            Kind::Csv => sheets::csv(stem, &text)?,
            _ => lines(&text)?,
        };
        return Ok((kind, document));
    }
    if bytes.is_empty() {
        return Err(ReadError::new("the file is empty", "save, download or copy it again"));
    }
    let text = text.ok().filter(|text| !text.contains('\0'));
    let save_as = if named == Some(Kind::Workbook) { ".xlsx" } else { ".docx" };
    match (named, text) {
        (_, Some(text)) if text.trim_start().starts_with('<') || text.starts_with("MIME-Version") => {
            Err(ReadError::other_kind("a web page or XML (HTML, MHTML or Office 2003 XML)", save_as))
        }
        // Many systems export a table as tab-separated text under this name, and Excel opens it.
        (_, Some(text)) if extension == "xls" => Ok((Kind::Csv, sheets::csv(stem, &text)?)),
        (Some(named), Some(_)) => Err(ReadError::new(
            format!("the file is named `.{extension}`, but is plain text and not {}", named.name()),
            "save it in that format, or name it `.txt`, `.md` or `.csv`",
        )),
        (Some(named), None) => Err(ReadError::new(
            format!("the file is named `.{extension}`, but is not {}", named.name()),
            "if it opens at your office, file-protection software may have encrypted it: ask for a plain copy",
        )),
        (None, _) => Err(ReadError::new("the file is of a kind that cannot be read", KINDS)),
    }
}

/// A paragraph for each line, as Chinese text files have it.
fn lines(text: &str) -> Result<Document, ReadError> {
    let mut budget = Budget::default();
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let blocks = lines.map(|line| budget.spend(line).map(|()| Block::plain(line)));
    Ok(Document { blocks: blocks.collect::<Result<_, _>>()?, warnings: Vec::new() })
}
