"""A small clean file of every text format, each with fractions, signs, and a name or a comment beyond ASCII."""

from support import DATA

SUBMODEL = """// fasáda
Parent: none
Type: Mesh
Name: {name}
Anim: {anim}
Ambient: 255 255 255
Diffuse: 255 127.5 255
Specular: 0 0 0
SelfIllum: false
Wire: false
WireSize: 1
Opacity: 100
Map: {texture}
MaxDistance: 1000
MinDistance: 0
Transform: 1 0 0 0 0 1 0 0 0 0 1 0 0.5 -1.5 0 1
NumVerts: 3
0
-0.5 0 0 0 0
0.5 0 0 1 0
0.5 0 2.5 1 1
"""

FILES = {
    "façade.png": (DATA / "images/rgb.png").read_bytes(),
    "wall.csv": """; façade
CreateMeshBuilder
AddVertex, -1.5, 0, 0
AddVertex, -1.5, 2.25, 0
AddVertex, 1.5, 2.25, 0.5
AddFace, 0, 1, 2
Translate, 0.5, 0, 0
LoadTexture, façade.png
SetTextureCoordinates, 1, 0.5, 1
""",
    "wall.b3d": """; façade
[MeshBuilder]
Vertex -1.5, 0, 0
Vertex -1.5, 2.25, 0
Vertex 1.5, 2.25, 0.5
Face 0, 1, 2
Load façade.png
Coordinates 1, 0.5, 1
""",
    "wall.x": """xof 0303txt 0032
// façade
Mesh wall {
3;
-1.5; 0; 0;,
-1.5; 2.25; 0;,
1.5; 2.25; 0.5;;
1;
3; 0, 1, 2;;
MeshMaterialList { 1; 1; 0;;
Material { 1; 0.5; 1; 1;; 0; 0; 0; 0;; 0; 0; 0;; TextureFilename { "façade.png"; } }
}
}
""",
    "door.animated": """; façade
[Include]
wall.b3d
[Object]
States = wall.csv, wall.b3d
Position = -1.5, 0, 2
TranslateXFunction = 0.5 * speed - 1
""",
    "fan.animated": "[Object]\nStates = wall.csv\nRotateZFunction = time\nRefreshRate = 0.75\n",
    "drive.csv": "t,speed,notes\n0,-1.5,café\n0.5,2.25,\n2,9,\n",
    "inputs.map": "# café\nspeed = 0.5 * time - 4\n",
    "cfg/train.dat": "BVE2000000\n#CAR\n40\n1\n40\n1\n12.5 ; café\n1\n2.5\n3.5\n",
    "cfg/extensions.cfg": """; café
[Car0]
Object = ../wall.csv
Length = 30.5
[Coupler0]
Distances = 0.5, 1.75
""",
    "xml/train.xml": """<?xml version="1.0" encoding="utf-8"?>
<!-- café -->
<openBVE>
<Train>
<Car><Object>../wall.csv</Object> <Length>30.5</Length></Car>
<Car><Length>12.5</Length></Car>
</Train>
</openBVE>
""",
    "lever.bricks": """<bricks version="1">
<object name="façade" asset="wall.csv" position="-1.5 0 2">
<sensors><always name="ever"/></sensors>
<controllers><and sensors="ever" actuators="slide"/></controllers>
<actuators><motion name="slide" move="0.25 0 0"/></actuators>
</object>
</bricks>
""",
    "pipeline.xml": """<?xml version="1.0" encoding="UTF-8"?>
<pipeline version="1" name="café">
<source id="door" root="." include="door.animated"/>
<convert from="door" to="out" format="b3d" rename="still" at="1.5"><set name="speed" value="-2.5"/></convert>
</pipeline>
""",
    "mz/textures/fasáda.png": (DATA / "images/rgb.png").read_bytes(),
    "mz/textures/wall.mat": "// fasáda\nshader: default\ntexture_diffuse: fasáda\nopacity: 0.25\n",
    "mz/models/hand.t3d": SUBMODEL.format(name="hand", anim="seconds", texture="wall"),
    "mz/dynamic/pkp/wagon.t3d": SUBMODEL.format(name="axle1", anim="true", texture="none"),
    "mz/dynamic/pkp/wagon.fiz": "# fasáda\nParam. Category=train\nDimensions: L=10.5 H=3.5\nWheels: D=1.25 Bd=6.5\n",
    "mz/dynamic/pkp/wagon.mmd": "// fasáda\nmodels: wagon.t3d\nanimwheelprefix: axle\nendmodels\n",
    "mz/scenery/post.inc": "// fasáda\nnode -1 0 (p1) model (p2) 0 -2.5 0 hand.t3d none endmodel\n",
    "mz/scenery/line.scn": """// fasáda
include post.inc post 1.5 end
event lift animation -0.25 post translate hand 0 0 4.5 1.5 endevent
node -1 0 line track normal 0 1.435 0.15 25 20 0 flat unvis
0 0 0 0 0 0 0 0 0 0 0 0 100.5 0 0 endtrack
FirstInit
trainset none line 50.5 18
node -1 0 wagon dynamic pkp none wagon 0 nobody 0 0 enddynamic
endtrainset
""",
    "ring.pnt": "4 # café\n0 0 0.5\n-4.5 0 0.5\n-4.5 4.5 0.5\n0 4.5 0.5\n",
    "ring.str": "2 # café\n5 1 2 3 4 1\n2 1 3\n",
    "ring.arr": "1 # café\n1 2 2 3\n",
    "ship/skiff.dae": (DATA / "madstate/tst_skiff.dae").read_text(),
    "ship/skiff.madState": """-- café
SKIFF_CodeRed_OnSet = function(ship)
startAnim(ship, "Open")
setPauseTime(ship, "Open", 1.25 - 0.5)
end
""",
    "ship/skiff.ship": "-- café\nNewShipType.upLOD = 100.5\nNewShipType.upLOD = 900.5\n",
    "wall.gltf": """{"asset": {"version": "2.0"},
"nodes": [{"name": "façade", "mesh": 0, "translation": [-1.5, 0, 2]}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
"bufferViews": [{"buffer": 0, "byteLength": 36}],
"buffers": [{"byteLength": 36, "uri": "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]}
""",
}

SCENERY = "mz/scenery/line.scn --option track-mesh=off"
SHIP = "ship/skiff.madState --set CodeRed=1 --set cameraDistance=100.25"

# Each file, and the input and flags of a conversion in which every line of it shows.
USES = {
    "wall.csv": "wall.csv",
    "wall.b3d": "wall.b3d",
    "wall.x": "wall.x",
    "door.animated": "door.animated --set speed=3",
    "fan.animated": "fan.animated",
    "drive.csv": "door.animated --drive drive.csv",
    "inputs.map": "door.animated --map-file inputs.map",
    "cfg/train.dat": "cfg",
    "cfg/extensions.cfg": "cfg",
    "xml/train.xml": "xml/train.xml",
    "lever.bricks": "lever.bricks",
    "mz/models/hand.t3d": "mz/models/hand.t3d",
    "mz/textures/wall.mat": "mz/models/hand.t3d",
    "mz/scenery/line.scn": SCENERY,
    "mz/scenery/post.inc": SCENERY,
    "mz/dynamic/pkp/wagon.fiz": SCENERY,
    "mz/dynamic/pkp/wagon.mmd": SCENERY,
    "ring.pnt": "ring.pnt --option track-mesh=off",
    "ring.str": "ring.pnt --option track-mesh=off",
    "ring.arr": "ring.pnt --option track-mesh=off",
    "ship/skiff.madState": SHIP,
    "ship/skiff.dae": SHIP,
    "ship/skiff.ship": SHIP,
    "wall.gltf": "wall.gltf",
}
