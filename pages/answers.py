from densitylib.ui import page

lab = page.open_page("answers")
