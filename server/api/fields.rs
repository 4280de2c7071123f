//! Routes that export, import and sample fields.

use axum::response::{AppendHeaders, IntoResponse, Response};
use schemars::JsonSchema;
use serde::Deserialize;

use super::access::Role;
use super::call::{self, Call};
use super::route::{Route, component};
use crate::base::{Error, RegionOptions, Result, declare, names};
use crate::formats::field::{self, ExportOptions, Format, ImportOptions};
use crate::host::blocking;
use crate::layers::formulas::WriteMode;
use crate::scene::{Excerpt, Sampled, Sampling};

const WARNING: (&str, &str) = ("Tarn-Warning", "What may not be as it was meant, if anything");

pub fn routes() -> Vec<Route> {
    let mut media_types: Vec<_> = Format::extensions()
        .filter_map(|name| Some(Format::from_extension(name).ok()?.media_type()))
        .collect();
    media_types.sort_unstable();
    media_types.dedup();
    let can_export = |name: &&str| {
        Format::from_extension(name).and_then(|format| ExportOptions::default().check(format)).is_ok()
    };
    let can_import = |name: &&str| Format::from_extension(name).is_ok_and(|format| !format.is_mesh());
    vec![
        Route::new("GET L/fields/{field}.{ext}", "Exports a field", export)
            .open_to(Role::Guest)
            .extensions(Format::extensions().filter(can_export))
            .query::<ExportQuery>()
            .headers(&call::MEASURES)
            .headers(&[
                ("Tarn-Min", "The value that the lowest level stands for"),
                ("Tarn-Max", "That of the highest"),
                ("Tarn-Region", "With `region` or `stride`, what is left of it: column,row,columns,rows"),
                ("Tarn-Remark", "With `for`, what to enter in the engine; for a mesh, its size"),
                WARNING,
            ])
            .gives_files(&media_types),
        Route::new("PUT L/fields/{field}.{ext}", "Imports a field, and answers with the scene", import)
            .extensions(Format::extensions().filter(can_import))
            .headers(&[WARNING])
            .query::<ImportQuery>()
            .needs_body()
            .takes_files(&["application/octet-stream"])
            .gives_json(component("Scene")),
        Route::new("POST L/fields/{field}/sample", "Reads bilinear values, and their slopes", sample)
            .open_to(Role::Guest)
            .takes::<Sampling>()
            .needs_body()
            .gives::<Sampled>(),
    ]
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct ImportQuery {
    #[serde(flatten)]
    options: ImportOptions,
    /// `set` replaces the field. `add` adds the file to it, and leaves all other state as it is.
    mode: WriteMode,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct ExportQuery {
    #[serde(flatten)]
    options: ExportOptions,
    #[serde(flatten)]
    part: RegionOptions,
}

async fn export(call: Call) -> Result<Response> {
    let (live, layer, (name, format)) = (call.scene()?, call.param("name"), file_name(&call)?);
    let ExportQuery { options, part } = call.query()?;
    options.check(format)?;
    let is_shown = options.shows_ground(format);
    let copied = live.run(move |runner| {
        let scene = runner.scene();
        Ok((scene.tick(), scene.ask_excerpt(&layer, &name, part, is_shown)?))
    });
    let (tick, Excerpt { reading, region, georeference, cell_size, scenery, lease: _lease }) = copied.await?;
    let exported = blocking(move || {
        field::export(
            field::Source {
                grid: &*reading.collect()?,
                georeference: georeference.as_ref(),
                cell_size,
                scenery: &scenery,
            },
            format,
            &options,
        )
    })
    .await?;
    let [min, max] = exported.range.map(|bound| bound.to_string());
    let body = call::file(format.media_type(), exported.lease.hold(exported.bytes))?;
    let region =
        region.map(|region| ("tarn-region", region.bounds().map(|bound| bound.to_string()).join(",")));
    Ok((
        call::measures(tick, exported.size),
        [("tarn-min", min), ("tarn-max", max)],
        AppendHeaders(region),
        header("tarn-remark", exported.remark.as_slice()),
        header("tarn-warning", &exported.warnings),
        body,
    )
        .into_response())
}

async fn import(mut call: Call) -> Result<Response> {
    let (live, layer, (name, format)) = (call.scene()?, call.param("name"), file_name(&call)?);
    let ImportQuery { options, mode } = call.query()?;
    options.check(format)?;
    let names = (layer.clone(), name.clone());
    live.glance(move |scene| scene.writable_field(&names.0, &names.1).map(drop)).await?;
    let body = call.file().await?;
    let imported = blocking(move || field::import(&body, format, &options))
        .await
        .map_err(|error| error.within(call.param("field")))?;
    let warnings = header("tarn-warning", &imported.warnings);
    let (grid, georeference, lease) = (imported.grid, imported.georeference, imported.lease);
    live.run_and_save(move |runner| match mode {
        WriteMode::Set => runner.scene_mut().write_field(&layer, &name, grid, georeference),
        WriteMode::Add => runner.scene_mut().add_to_field(&layer, &name, grid),
    })
    .await?;
    drop(lease);
    Ok((warnings, call::document(live.document().await)?).into_response())
}

/// Lines as one header, which holds only ASCII; or none.
fn header(name: &'static str, lines: &[String]) -> Option<[(&'static str, String); 1]> {
    let text = lines.join(". Also, ").replace('×', "x").replace(|mark: char| !matches!(mark, ' '..='~'), "?");
    (!text.is_empty()).then_some([(name, text)])
}

async fn sample(mut call: Call) -> Result<Response> {
    let (live, layer, name) = (call.scene()?, call.param("name"), call.param("field"));
    let sampling = declare::parse(call.json().await?)?;
    let sampled = live.run(move |runner| runner.scene().answer_sampling(&layer, &name, sampling));
    call::json(&sampled.await?)
}

/// The field and format in a path that ends like `height.npy` or `height.hgt.zip`.
fn file_name(call: &Call) -> Result<(String, Format)> {
    let file = call.param("field");
    let Some((name, extension)) = file.split_once('.') else {
        return Err(Error::not_found(format!(
            "{} needs an extension{}",
            names::quoted(&file),
            names::choices("", Format::extensions())
        )));
    };
    Ok((name.into(), Format::from_extension(extension)?))
}
