<?xml version="1.0" ?>
<Force exceptionOffsets="0" exceptions="1" fullReactionField="0" globalParameters="0" ljCutoff="0" ljModifier="NoModifier" meshMethod="Auto" mixingRule="LorentzBerthelot" particleOffsets="0" particles="3" relativeDielectric="1" type="FastNonbondedForce" types="0" version="1">
	<Absorbed exceptions="m" field="0" fixesChargeProducts="0" fixesCharges="0" group="0" pairs="1" particles="mmf" stericsForces="0"/>
	<NonbondedForce alpha="0" cutoff="1" dispersionCorrection="0" ewaldTolerance=".0005" exceptionsUsePeriodic="0" forceGroup="0" includeDirectSpace="1" ljAlpha="0" ljnx="0" ljny="0" ljnz="0" method="0" name="FastNonbondedForce" nx="0" ny="0" nz="0" recipForceGroup="-1" rfDielectric="78.3" switchingDistance="0" useSwitchingFunction="0" version="4">
		<GlobalParameters/>
		<ParticleOffsets/>
		<ExceptionOffsets/>
		<Particles>
			<Particle eps=".25" q="1" sig=".3"/>
			<Particle eps=".0625" q="-1" sig=".3"/>
			<Particle eps="0" q="0" sig="1"/>
		</Particles>
		<Exceptions>
			<Exception eps=".1" p1="0" p2="1" q="-.5" sig=".25"/>
		</Exceptions>
	</NonbondedForce>
</Force>
