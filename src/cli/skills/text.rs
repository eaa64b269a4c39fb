//! Skills, for a person to read.

use std::io::{self, Write};

use crate::Number;
use crate::diagnostic::{listing, one_line, plural, table};
use crate::skills::{
    Carried, Catalog, Comparison, Detail, Difference, Means, Measures, Status, Use, Version,
};

pub fn catalog(catalog: &Catalog, all: bool, out: &mut dyn Write) -> io::Result<()> {
    let is_shown = |version: &&Version| all || matches!(version.status, Status::Active | Status::Candidate);
    let versions: Vec<_> = catalog.versions.iter().filter(is_shown).collect();
    if versions.is_empty() {
        return writeln!(out, "no skill is active; each goes in skills/NAME/SKILL.md");
    }
    records(&versions, out)
}

fn records(versions: &[&Version], out: &mut dyn Write) -> io::Result<()> {
    let headings = [
        "skill",
        "status",
        "kind",
        ">selected",
        ">applied",
        ">completed",
        ">fell back",
        ">reward",
        ">steps",
        ">cost",
    ];
    let row = |version: &&Version| {
        let record = &version.record;
        let both = |mean: fn(&Means) -> &Number, places| {
            let text = |means: &Option<Means>| {
                means
                    .as_ref()
                    .and_then(|means| mean(means).round(places).ok())
                    .map_or("-".to_owned(), |mean| mean.to_string())
            };
            record
                .with
                .as_ref()
                .map(|_| format!("{} / {}", text(&record.with), text(&record.without)))
                .unwrap_or_default()
        };
        [
            version.label(),
            version.status.to_string(),
            version.kind.to_string(),
            record.selected.to_string(),
            record.applied.to_string(),
            record.completed.to_string(),
            record.fallen_back.to_string(),
            both(|means| &means.reward, 1),
            both(|means| &means.steps, 1),
            both(|means| &means.cost, 4),
        ]
    };
    write!(out, "{}", table(headings, versions.iter().map(row)))?;
    if versions.iter().any(|version| version.record.with.is_some()) {
        writeln!(out, "\nreward, steps and cost are means: with it / without it, on the same tasks")?;
    }
    for version in versions.iter().filter(|version| version.status == Status::Active) {
        if let Some(suggestion) = &version.record.suggestion {
            writeln!(out, "{}: {}; try `--{}`", version.label(), suggestion.why, suggestion.action.as_str())?;
        }
    }
    Ok(())
}

pub fn detail(detail: &Detail, out: &mut dyn Write) -> io::Result<()> {
    let own = &detail.version;
    let versions: Vec<_> = [own].into_iter().chain(&detail.lineage).collect();
    let label =
        |id: &String| versions.iter().find(|other| other.id == *id).map_or(id.clone(), |other| other.label());
    records(&versions, out)?;
    writeln!(out, "\nid: {}", own.id)?;
    let parents = own.parents.iter().map(label).collect();
    for (heading, items) in [
        ("parents", &parents),
        ("episodes", &own.episodes),
        ("drawn from", &own.tasks),
        ("files", &detail.files),
    ] {
        if !items.is_empty() {
            writeln!(out, "{heading}: {}", one_line(&items.join(", ")))?;
        }
    }
    for event in &detail.events {
        let by = event.by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
        let why = event.why.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
        let line = format!("{:.19}Z {} {}{by}{why}", event.at, label(&event.version), event.action);
        writeln!(out, "{}", one_line(&line))?;
    }
    for why in detail.trials.iter().filter_map(|trial| trial["candidate"]["why"].as_str()) {
        writeln!(out, "trial: {}", one_line(why))?;
    }
    // A first version's diff would only repeat its text, unless it has other files.
    let diff = (!own.parents.is_empty() || !detail.files.is_empty()).then_some(&detail.diff);
    for text in [&detail.text].into_iter().chain(diff) {
        writeln!(out)?;
        // Whoever approves it must see all that it says.
        text.lines().try_for_each(|line| writeln!(out, "{}", one_line(&line.replace('\t', "    "))))?;
    }
    Ok(())
}

pub fn changed(version: &Version, out: &mut dyn Write) -> io::Result<()> {
    match version.status {
        Status::Candidate => {
            writeln!(out, "{} is a candidate, until it wins a trial or a person approves it", version.label())
        }
        status => writeln!(out, "{} is {status}", version.label()),
    }
}

pub fn carried(skills: &[Carried], out: &mut dyn Write) -> io::Result<()> {
    skills.iter().try_for_each(|skill| {
        let said = skill
            .said
            .map_or("nothing said yet", |said| if said == Use::Applied { "applied" } else { "fell back" });
        writeln!(out, "{}: {said}", skill.name)
    })
}

pub fn comparison(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    measures(&comparison.measures, out)?;
    let skilled = comparison.pairs.iter().filter(|pair| !pair.warm.skills.is_empty()).count();
    writeln!(
        out,
        "{} on both sides, {skilled} with a skill in the warm brief",
        plural(comparison.pairs.len(), "task")
    )?;
    if !comparison.left_out.is_empty() {
        writeln!(out, "left out, as the candidate's sources: {}", one_line(&listing(&comparison.left_out)))?;
    }
    for (task, why) in &comparison.unfinished {
        writeln!(out, "{}: unfinished: {}", one_line(task), one_line(why))?;
    }
    let Some(ruling) = &comparison.candidate else { return Ok(()) };
    if ruling.measures.quality.is_some() && ruling.measures.quality != comparison.measures.quality {
        writeln!(out, "\nwhere the brief carried {}:", ruling.label)?;
        measures(&ruling.measures, out)?;
    }
    writeln!(
        out,
        "{} {}: {}",
        ruling.label,
        if ruling.activated { "is now active" } else { "was not made active" },
        ruling.why
    )
}

fn measures(measures: &Measures, out: &mut dyn Write) -> io::Result<()> {
    let Measures { quality, steps, tokens, income } = *measures;
    let row = |(name, measure, places): (&str, Option<Difference>, usize)| {
        let Difference { cold, warm, difference, interval, .. } = measure?;
        Some([
            name.to_owned(),
            format!("{cold:.places$}"),
            format!("{warm:.places$}"),
            format!("{difference:+.places$}"),
            interval.map_or("-".to_owned(), |[low, high]| format!("{low:+.places$} to {high:+.places$}")),
        ])
    };
    let rows = [("quality", quality, 3), ("steps", steps, 2), ("tokens", tokens, 0), ("income", income, 2)];
    let headings = ["mean", ">cold", ">warm", ">difference", ">95% interval"];
    quality.map_or(Ok(()), |_| writeln!(out, "{}", table(headings, rows.into_iter().filter_map(row))))
}
