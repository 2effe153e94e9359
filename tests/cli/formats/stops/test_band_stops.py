"""Stop tables and point layers, as other tools write them."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rasterio

MILL = {"name": "Mill", "row": 2, "col": 7}
FARM = {"name": "Farm", "row": 8, "col": 1}


@pytest.fixture
def read_stops(run):
    """Reads stops onto a model of tenths of a degree, east and south of 72° W, 45° N."""
    layout = {"height": 10, "width": 10, "count": 1, "dtype": "uint8", "crs": "EPSG:4326"}
    transform = rasterio.Affine(0.1, 0, -72, 0, -0.1, 45)
    with rasterio.open("flat.tif", "w", transform=transform, **layout) as raster:
        raster.write(np.ones((10, 10), np.uint8), 1)

    def read_stops(text, *flags, name="stops.csv"):
        if text is not None:
            Path(name).write_bytes(text.encode())
        stops = run("band", "flat.tif", "--stops", name, "--json", *flags).json["stops"]
        return [{key: stop[key] for key in MILL} for stop in stops]

    return read_stops


@pytest.mark.parametrize(
    "text",
    [
        "name,lon,lat\nMill,-71.25,44.75\nFarm,-71.85,44.15\n",
        "\ufeffLATITUDE,Longitude,Name\r\n44.75,-71.25,Mill\r\n44.15,-71.85,Farm",
        "name,lng,lat\rMill,-71.25,44.75\rFarm,-71.85,44.15\r",
        "sep=;\nName;Long;Lat\nMill;-71,25;44,75\nFarm;-71,85;44,15\n",
        "name\tnote\tx\ty\nMill\t\t-71.25\t44.75\nFarm\ta, b\t-71.85\t44.15\n",
        "name   lon     lat\nMill   -71.25  44.75\nFarm   -71.85  44.15 \n",
        'Stops by lat and lon\n"Tuesday\n,,\n,name,lon,lat\n,Mill,-71.25,44.75\n,,,\n\n'
        ",Farm,-71.85,44.15,,\n",
        '"name", "lon", "lat"\n"Mill", "-71,25", "44,75"\n# Closed\n Farm , -71.85 , 44.15\n',
        'id,stop_name,note,stop_lat,stop_lon\n1,Mill,"a\n""b""",44.75,-71.25\n2,Farm,,44.15,-71.85\n',
        "Name,Lon. (°E),Lat [deg]\nMill,71.25° W,N44.75\nFarm,71°51'W,44° 08' 59.9\" N\n",
        "name,lon,lat\nMill,\u221271.25,+44.75\nname,lon,lat\nFarm,288.15,4.415e1\n",
        "name,x,y,lon,lat\nMill,1,2,-71.25,44.75\nFarm,3,4,-71.85,44.15\n",
        'WKT,name\n"POINT (-71.25 44.75)",Mill\n"Point Z(-71.85 44.15 9)",Farm\n',
        "name,geom\nMill,SRID=4326;POINT(-71.25 44.75)\nFarm,SRID=4326;POINT(-71.85 44.15)\n",
        '"name" "lon" "lat"\n"1" "Mill" -71.25 44.75\n"2" "Farm" -71.85 44.15\n',
        "name,lon,lat\nMill,-71.25,44.75\n# Inn,-71.5,44.5\nFarm,-71.85,44.15\n",
        "lon,lat,name\n-71.25,44.75,Mill\n#-71.5,44.5,Inn\n-71.85,44.15,Farm\n",
        "Column,Row,Name\n7,2,Mill\n1.0,8.0,Farm\n",
    ],
)
def test_table_variants_give_the_same_stops(read_stops, text):
    assert read_stops(text) == [MILL, FARM]


def test_names_are_kept_and_duplicates_too(read_stops):
    text = 'name,row,col\n"Mühle, ""alt""",2,7\n農場,2,7\n,2,7\n#4,2,7\n'
    assert [stop["name"] for stop in read_stops(text)] == ['Mühle, "alt"', "農場", "stop 3", "#4"]


def test_crs_applies_to_easting_and_northing_with_grouped_digits(read_stops):
    text = "name;Easting;Northing\nMill;321.900,5;4 957 600\nFarm;272,100.0;4,892,500\n"
    assert read_stops(text, "--crs=EPSG:32619") == [MILL, FARM]


@pytest.mark.parametrize("extension", ["geojson", "gpx", "kml", "shp", "gpkg"])
def test_point_layers_are_reprojected(read_stops, extension):
    features = [
        {
            "type": "Feature",
            "properties": {"name": name},
            "geometry": {"type": "Point", "coordinates": point},
        }
        for name, point in (("Mill", [-71.25, 44.75]), ("Farm", [-71.85, 44.15]))
    ]
    Path("source.json").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    crs = "EPSG:32619" if extension in ("shp", "gpkg") else "EPSG:4326"
    subprocess.run(["ogr2ogr", "-t_srs", crs, f"stops.{extension}", "source.json"], check=True)
    assert read_stops(None, name=f"stops.{extension}") == [MILL, FARM]


def test_encoding_applies_to_names(read_stops, rejected):
    Path("stops.csv").write_text("name,row,col\nMühle,2,7\n", encoding="cp1252")
    assert "--encoding" in rejected("band", "flat.tif", "--stops=stops.csv")
    assert read_stops(None, "--encoding=cp1252")[0]["name"] == "Mühle"


def test_nested_kml_folders_are_all_read(read_stops):
    placemark = "<Placemark><name>{}</name><Point><coordinates>{}</coordinates></Point></Placemark>"
    mill, farm = placemark.format("Mill", "-71.25,44.75"), placemark.format("Farm", "-71.85,44.15")
    folders = f"<Folder><name>A</name>{mill}<Folder><name>B</name>{farm}</Folder></Folder>"
    text = f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{folders}</Document></kml>'
    assert read_stops(text, name="stops.kml") == [MILL, FARM]
    assert read_stops(None, "--stops-layer=B", name="stops.kml") == [FARM]


def test_spreadsheet_with_a_title_and_several_sheets(read_stops, rejected):
    table = pd.DataFrame({"Name": ["Mill", "Farm"], "Lon": [-71.25, -71.85], "Lat": [44.75, 44.15]})
    with pd.ExcelWriter("stops.xlsx") as book:
        table.to_excel(book, sheet_name="Monday", startrow=2, startcol=1)
        book.sheets["Monday"]["A1"] = "Stops, by day"
        table[1:].to_excel(book, sheet_name="Friday", index=False)
    assert "Monday or Friday with --stops-layer" in rejected(
        "band", "flat.tif", "--stops=stops.xlsx"
    )
    assert read_stops(None, "--stops-layer=Monday", name="stops.xlsx") == [MILL, FARM]
    assert "no layer" in rejected("band", "flat.tif", "--stops=stops.xlsx", "--stops-layer=Sunday")


@pytest.mark.parametrize("name", ["route.geojson", "route.gpx", "route.gpkg"])
def test_written_route_is_read_as_stops(read_stops, name):
    read_stops("name,row,col\nMill,2,7\nFarm,8,1\n", "--route", name)
    assert read_stops(None, name=name) == [MILL, FARM]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no line names the columns"),
        ("-71.25,44.75\n", "no line names the columns"),
        ("lon,lat\n", "no stops"),
        ("lon,lat\n-71,25,44,75\n", "line 2: has 4 fields"),
        ("name,lon,lat\n\nMill,-71.25\n", "line 3: has no"),
        ('name,lon,lat\n"a\nb",-71.25,44.75\nFarm,west,44\n', "line 4:"),
        ("lon,lat\nnan,44.75\n", "not a number"),
        ("lon,lat\n44.75 N,71.25 W\n", "not a number"),
        ("lon,lat\n-71.25 W,44.75 N\n", "not a number"),
        ('name,lon,lat\n"Mill,-71.25,44.75\n', "line 2: a quote"),
        ('name,lon,lat\n"Mill,-71.25,44.75\n"Farm",-71.85,44.15\n', "line 2: a quote"),
        ("lon,lat,latitude\n-71.25,44.75,44\n", "same coordinate"),
        ("name,lon,lat\n#Inn,-71.5,44.5\n", "comment or a name"),
        ('wkt\n"LINESTRING (0 0, 1 1)"\n', "not a WKT point"),
        ("row;col\n1.000;2\n", "whole number"),
        ("lon,lat\n44.75,-71.25\n", "swapped"),
    ],
)
@pytest.mark.usefixtures("read_stops")
def test_invalid_tables_are_rejected_with_the_cause(rejected, text, cause):
    Path("stops.csv").write_text(text)
    message = rejected("band", "flat.tif", "--stops=stops.csv")
    assert "stops.csv" in message
    assert cause in message
