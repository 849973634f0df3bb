//! Times a test that uses one object type many times on the simulated phone. A round is the row's last text.

use crate::meter::cost;
use crate::table::Table;

/// The row's name, the app, the block that prepares it, and the blocks that are repeated, with `; ` between them.
const STEPS: [(&str, &str, &str, &str); 27] = [
    ("label", "Calculator", "Calculator: Keys=1", "Calculator: Keys=+1= | Display=<<min 1>>"),
    ("button by box", "Calculator", "Calculator: Clear=Y", "Calculator: Clear=Y | Clear=Y"),
    ("button by text", "Calculator", "Calculator: Keys=81", "Calculator: Root=Y"),
    ("keypad", "Calculator", "Calculator: Clear=Y", "Calculator: Keys=1+2= | Keys=3+4="),
    ("keypad by sight", "Bank", "Bank: PIN=1", "Bank: PIN=2 | PIN=4"),
    ("edit", "Browser", "Browser: Address=a", "Browser: Address=one.com | Address=two.org"),
    ("edit by sight", "Notes", "Notes: Note=tea", "Notes: Note=milk | Note=bread"),
    ("switch", "Settings", "Settings: Tab=Network", "Settings: Flight mode=Y | Flight mode=N"),
    ("radio", "Settings", "Settings: Tab=Display", "Settings: Theme=Dark | Theme=Light"),
    ("slider", "Settings", "Settings: Tab=Display", "Settings: Brightness=20 | Brightness=70"),
    ("stepper", "Settings", "Settings: Tab=Sound", "Settings: Volume=3 | Volume=7"),
    ("list", "Settings", "Settings: Tab=Sound", "Settings: Ringtone=Drum | Ringtone=Echo"),
    ("dropdown", "Settings", "Settings: Tab=Display", "Language: Language=Deutsch | Language=English"),
    ("tabs", "Settings", "Settings: Tab=Network", "Settings: Tab=Sound | Tab=Display"),
    ("checkbox", "People", "Bench: Add=Y", "Bench: Favourite=Y | Favourite=N"),
    ("menu", "People", "Bench: First=Y", "Bench: More=Delete;Cancel"),
    ("table", "Weather", "Weather CHK: Forecast[Oslo;Rain]=80 %", "Weather CHK: Forecast[Rome;Temp]=14.5 °C"),
    ("icon", "Settings", "Settings: Flight mode=Y", "Any CHK: Plane=Y"),
    ("picture, captured", "Calculator", "Calculator: Keys=12", "Bench GEN: Face="),
    ("progress", "Settings", "Settings: Tab=Display", "Bench CHK: Bar=<<min 30>>"),
    ("led", "Maps", "Any CHK: Unread=off", "Any CHK: Unread=off"),
    ("gesture", "Gallery", "Gallery: Photo=tap", "Gallery: Photo=swipe left | Photo=long press"),
    ("attributes", "Phone", "Phone: Keys=5", "Phone ATR: Call=enabled:1⏎colour:green"),
    ("hardkey", "Calculator", "Calculator: Clear=Y", "Any: Back=Y | Back=Y"),
    (
        "time",
        "Gallery",
        "Any: Home=Y",
        "Home: All apps=Y; Apps: Gallery icon=Y | Gallery starts=<<max 2>>; Any: Home=Y",
    ),
    ("fps", "Library", "Library: Fling=Y", "Bench: Back and forth=swipe down; Library: Fling=Y | Frame rate=<<min 5>>"),
    ("script", "Clock", "Clock: Hour=08", "Clock: Hour=10 | Hour=08"),
];

const MORE_OBJECTS: &str = "[screen.Bench.objects]
    Add = { type = 'button', box = [360, 52, 104, 52] }
    First = { type = 'button', box = [0, 190, 480, 50] }
    Favourite = { type = 'checkbox', box = [22, 362, 32, 32] }
    'Back and forth' = { type = 'gesture', box = [20, 200, 440, 400] }
    Face = { type = 'picture', box = [0, 100, 480, 340] }
    Bar = { type = 'progress', box = [20, 244, 440, 48], from = [44, 268], to = [436, 268] }
    More = { type = 'menu', text = 'More' }";

pub fn rows(table: &Table) {
    for (name, app, prepare, round) in STEPS {
        let steps = round.split("; ").flat_map(|block| block.split('|')).count();
        table.tenfold(&format!("object: {name}"), steps, "step", |example, count| {
            let (example, open) = (example.mapping(MORE_OBJECTS), format!("Apps: App={app}"));
            let rounds = round.split("; ").collect::<Vec<_>>().repeat(count / steps);
            let test = [vec!["Home: All apps=Y", &open, prepare], rounds].concat();
            cost(example.tests(&[("t", &test)]), "run t.xlsx", 0)
        });
    }
}
