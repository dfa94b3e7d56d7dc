//! Every colour and size that the window uses, by name.

use eframe::egui::{
    Color32, Context, CornerRadius, FontDefinitions, FontFamily, FontId, IconData, Stroke, TextStyle, Theme,
    Ui, Visuals, style::ScrollStyle, vec2,
};

use crate::image::Channel;

/// Pictures are judged against the same dark surround in both themes, and so are the marks on them.
pub mod on_picture {
    use super::Color32;
    use crate::ui::Overlays;

    pub const SURROUND: Color32 = Color32::from_rgb(9, 10, 13);
    pub const EMPTY_TILE: Color32 = Color32::from_rgb(15, 17, 21);
    pub const PLATE: Color32 = Color32::from_rgba_premultiplied(8, 9, 12, 215);
    pub const TEXT: Color32 = Color32::from_rgb(236, 239, 244);
    pub const QUIET_TEXT: Color32 = Color32::from_rgb(165, 174, 188);
    pub const WEAK: Color32 = Color32::from_rgb(90, 128, 255);
    pub const RECORDING: Color32 = Color32::from_rgb(214, 32, 42);
    pub const MINIMUM: Color32 = Color32::from_rgb(80, 180, 255);
    pub const MAXIMUM: Color32 = Color32::from_rgb(255, 95, 130);
    pub const REGION: Color32 = Color32::from_rgb(255, 196, 70);

    pub fn of_marks(overlays: &Overlays) -> Color32 {
        let [red, green, blue] = overlays.color.0;
        Color32::from_rgb(red, green, blue)
    }

    /// What sets `color` off from a picture that is like it.
    pub fn outline_of(color: Color32) -> Color32 {
        if color.intensity() > 0.3 { PLATE } else { TEXT }
    }
}

pub struct Palette {
    pub panel: Color32,
    pub well: Color32,
    pub control: Color32,
    pub hovered: Color32,
    pub line: Color32,
    pub text: Color32,
    pub quiet_text: Color32,
    pub accent: Color32,
    pub selected: Color32,
    pub good: Color32,
    pub warning: Color32,
    pub error: Color32,
    pub blue: Color32,
    pub violet: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const DARK: Palette = Palette {
    panel: rgb(0x181B21),
    well: rgb(0x0E1014),
    control: rgb(0x2A2F39),
    hovered: rgb(0x39404D),
    line: rgb(0x2C313B),
    text: rgb(0xE4E8EE),
    quiet_text: rgb(0x9CA6B5),
    accent: rgb(0x4CC9F0),
    selected: rgb(0x17617D),
    good: rgb(0x52DB9A),
    warning: rgb(0xFFC046),
    error: rgb(0xFF6B6B),
    blue: rgb(0x4F8DFF),
    violet: rgb(0xC792FF),
};

const LIGHT: Palette = Palette {
    panel: rgb(0xF2F4F7),
    well: rgb(0xFFFFFF),
    control: rgb(0xDDE2E9),
    hovered: rgb(0xCAD2DC),
    line: rgb(0xD3D9E1),
    text: rgb(0x11151B),
    quiet_text: rgb(0x4A5463),
    accent: rgb(0x0674A3),
    selected: rgb(0x9CD8F0),
    good: rgb(0x0B7A48),
    warning: rgb(0x9A5B00),
    error: rgb(0xC62828),
    blue: rgb(0x2A4FD6),
    violet: rgb(0x7B3FC4),
};

impl Palette {
    pub fn of(ui: &Ui) -> &'static Self {
        Self::new(ui.visuals().dark_mode)
    }

    pub fn new(is_dark: bool) -> &'static Self {
        if is_dark { &DARK } else { &LIGHT }
    }

    /// Colour appears only for trouble: from `warning` on, and worse from `error` on.
    pub fn severity(&self, value: f64, warning: f64, error: f64) -> Option<Color32> {
        [(error, self.error), (warning, self.warning)]
            .into_iter()
            .find(|level| value >= level.0)
            .map(|level| level.1)
    }

    pub fn channel(&self, channel: Channel) -> Color32 {
        match channel {
            Channel::R | Channel::V => self.error,
            Channel::G => self.good,
            Channel::B | Channel::U => self.blue,
            Channel::Y | Channel::A | Channel::Gray | Channel::Auto => self.quiet_text,
        }
    }

    fn visuals(&self, mut visuals: Visuals) -> Visuals {
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
            (self.panel, self.panel, self.well);
        (visuals.warn_fg_color, visuals.error_fg_color) = (self.warning, self.error);
        (visuals.weak_text_color, visuals.slider_trailing_fill) = (Some(self.quiet_text), true);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (self.selected, self.text);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, self.line);
        for (widget, fill) in [
            (&mut widgets.noninteractive, self.panel),
            (&mut widgets.inactive, self.control),
            (&mut widgets.open, self.hovered),
            (&mut widgets.hovered, self.hovered),
            (&mut widgets.active, self.hovered),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, self.text);
            widget.corner_radius = CornerRadius::same(4);
        }
        visuals
    }
}

/// The size of axis labels and captions.
pub const SMALL: f32 = 11.0;

pub fn install(context: &Context) {
    // The proportional font has no arrows.
    let mut fonts = FontDefinitions::default();
    fonts.families.entry(FontFamily::Proportional).or_default().push("Hack".into());
    context.set_fonts(fonts);
    context.set_visuals_of(Theme::Dark, DARK.visuals(Visuals::dark()));
    context.set_visuals_of(Theme::Light, LIGHT.visuals(Visuals::light()));
    context.all_styles_mut(|style| {
        style.text_styles.insert(TextStyle::Small, FontId::proportional(SMALL));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
        (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(6.0, 5.0), vec2(7.0, 3.0));
        (style.spacing.interact_size.y, style.spacing.scroll) = (21.0, ScrollStyle::thin());
        style.interaction.selectable_labels = false;
    });
}

pub fn icon() -> IconData {
    eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")).unwrap_or_default()
}
