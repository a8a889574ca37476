Param. Category=train M=(p1) Mred=0 Vmax=70 PWR= 200
Dimensions: L=12 H=3 W=2.4 Cx=0.5
Wheels: D=1 Dl=0.5 Tw=1.435 Axle=1'A Ad=6
Doors: DoorOpenMethod=(p2) DoorMaxShiftR=0.8 DoorMaxShiftPlug=0.2 OpenSpeed=0.8 CloseSpeed=0.4 PlatformOpenMethod=Shift PlatformMaxShift=0.3
Cntrl. MCPN=3 BrakeHandle=M394
 0 0.5 -1 9 Pneumatic
Engine: EngineType=ElectricSeriesMotor
