//! What GDAL notes about a band in XML, inside a TIFF or in an `.aux.xml`. It is flat, so a search finds it.

use super::crs;

#[derive(Default)]
pub struct BandNotes {
    /// A stored number is multiplied by the first, and the second is added.
    pub scaling: Option<[f64; 2]>,
    /// The metres in a height of 1.
    pub unit: Option<f64>,
    pub no_data: Option<f64>,
}

impl BandNotes {
    /// From a TIFF's tag. Bands count from 1.
    pub fn of_tag(xml: &str, band: u16) -> Self {
        let item = |role: &str| {
            let wanted = [format!("role=\"{role}\""), format!("sample=\"{}\"", band.saturating_sub(1))];
            let mut items = xml.split("<Item").filter_map(|item| item.split_once('>'));
            let (_, rest) = items.find(|(head, _)| wanted.iter().all(|mark| head.contains(mark)))?;
            rest.split('<').next().map(str::to_owned)
        };
        Self::of([item("scale"), item("offset"), item("unittype"), None])
    }

    pub fn of_sidecar(xml: &str, band: u16) -> Self {
        let number = format!("band=\"{band}\"");
        let own = xml.split("<PAMRasterBand").find(|part| part.trim_start().starts_with(&number));
        Self::of(["Scale", "Offset", "UnitType", "NoDataValue"].map(|name| element(own?, name)))
    }

    fn of([scale, offset, unit, no_data]: [Option<String>; 4]) -> Self {
        let [scale, offset, no_data] = [scale, offset, no_data].map(|text| text?.trim().parse().ok());
        let scaling = Some([scale.unwrap_or(1.0), offset.unwrap_or(0.0)]).filter(|both| *both != [1.0, 0.0]);
        Self { scaling, unit: unit.as_deref().and_then(crs::named_unit), no_data }
    }
}

/// The text of the first element of this name, unless it is empty.
pub fn element(xml: &str, name: &str) -> Option<String> {
    let (_, rest) = xml.split_once(&format!("<{name}"))?.1.split_once('>')?;
    let text = rest.split('<').next()?.trim().replace("&quot;", "\"").replace("&amp;", "&");
    Some(text).filter(|text| !text.is_empty())
}
