//! Records in a request's body, as they were written.
//!
//! A tree of values would take as long to build as the check, and would hide a field that is given twice.

use jiter::{Jiter, JiterError, Peek};

/// The JSON text of each collection under `outputs`. One that is a string holds its text.
pub fn outputs(body: &str) -> Result<Vec<(String, String)>, JiterError> {
    let (mut json, mut found) = (Jiter::new(body.as_bytes()), Vec::new());
    each_member(&mut json, |json, name| match name.as_str() {
        "outputs" => each_member(json, |json, collection| {
            let (peek, start) = (json.peek()?, json.current_index());
            let text = match peek {
                Peek::String => json.known_str()?.to_owned(),
                _ => {
                    json.known_skip(peek)?;
                    body[start..json.current_index()].to_owned()
                }
            };
            found.push((collection, text));
            Ok(())
        }),
        _ => json.next_skip(),
    })?;
    Ok(found)
}

/// `visit` must read or skip the member's value.
fn each_member(
    json: &mut Jiter<'_>,
    mut visit: impl FnMut(&mut Jiter<'_>, String) -> Result<(), JiterError>,
) -> Result<(), JiterError> {
    let mut name = json.next_object()?.map(str::to_owned);
    while let Some(own) = name {
        visit(json, own)?;
        name = json.next_key()?.map(str::to_owned);
    }
    Ok(())
}
